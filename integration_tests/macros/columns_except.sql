{# Lists a relation's columns by asking the warehouse, less the named ones. #}
{% macro columns_except(relation, left_out) -%}
    {%- if not execute -%}
        {{ return('*') }}
    {%- endif -%}
    {%- set names = adapter.get_columns_in_relation(relation) | map(attribute='name') -%}
    {{ names | reject('in', left_out) | join(', ') or '*' }}
{%- endmacro %}
