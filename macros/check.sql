{# The gate: fails the operation when the staged change is blocked. #}
{% macro check() %}
    {{ return(dbt_fallout.call_engine('check', kwargs)) }}
{% endmacro %}
