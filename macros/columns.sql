{# Where each column of `model`, or of every model, comes from. #}
{% macro columns(model=none) %}
    {{ return(dbt_fallout.call_engine('columns', dict(kwargs, model=model))) }}
{% endmacro %}
