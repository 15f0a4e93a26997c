{# Acknowledges what `check` blocks, or the named `changes`, and stages the record. #}
{% macro ack(reason=none, changes=none) %}
    {{ return(dbt_fallout.call_engine('ack', dict(kwargs, reason=reason, changes=changes))) }}
{% endmacro %}
