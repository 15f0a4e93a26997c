{% macro tidy_text(text) -%}
    {{ return(adapter.dispatch('tidy_text', 'jaffle_shop')(text)) }}
{%- endmacro %}

{% macro default__tidy_text(text) -%}
    trim({{ text }})
{%- endmacro %}

{% macro duckdb__tidy_text(text) -%}
    nullif(trim({{ text }}), '')
{%- endmacro %}
