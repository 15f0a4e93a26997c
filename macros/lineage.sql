{# One column's lineage and impact. #}
{% macro lineage(column=none) %}
    {{ return(dbt_fallout.call_engine('lineage', dict(kwargs, column=column))) }}
{% endmacro %}
