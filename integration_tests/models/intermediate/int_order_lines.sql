{{ config(materialized='ephemeral') }}

select
    items.order_item_id,
    items.order_id,
    items.product_id,
    products.category,
    items.quantity,
    items.quantity * items.unit_price - items.discount as line_total,
    items.quantity * products.unit_cost as line_cost
from {{ ref('stg_order_items') }} as items
left join {{ ref('stg_products') }} as products
    on items.product_id = products.product_id
