{% snapshot order_history %}

{{
    config(
        target_schema='snapshots',
        unique_key='order_id',
        strategy='timestamp',
        updated_at='updated_at',
    )
}}

select order_id, status, updated_at
from {{ ref('stg_orders') }}

{% endsnapshot %}
