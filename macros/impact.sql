{# What the working tree's change does downstream, or what changing `column` would do. #}
{% macro impact(column=none) %}
    {{ return(dbt_fallout.call_engine('impact', dict(kwargs, column=column))) }}
{% endmacro %}
