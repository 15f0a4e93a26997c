{% macro cents_to_dollars(cents) -%}
    cast({{ cents }} / 100 as decimal(12, 2))
{%- endmacro %}

{% macro ratio(part, whole) -%}
    round({{ part }} / nullif({{ whole }}, 0), 4)
{%- endmacro %}
