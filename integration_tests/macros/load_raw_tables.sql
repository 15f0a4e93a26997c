{# Stands in for the loader that would fill a real warehouse's source tables. #}
{% macro load_raw_tables() %}
    create schema if not exists raw;
    {% for name in ['customers', 'orders', 'order_items', 'payments', 'reviews', 'web_events'] %}
    create table if not exists raw.{{ name }} as select * from read_csv('raw/{{ name }}.csv');
    {% endfor %}
{% endmacro %}
