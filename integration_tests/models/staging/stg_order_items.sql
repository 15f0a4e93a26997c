select
    id as order_item_id,
    order_id,
    product_id,
    coalesce(quantity, 1) as quantity,
    {{ cents_to_dollars('unit_price_cents') }} as unit_price,
    {{ cents_to_dollars('coalesce(discount_cents, 0)') }} as discount
from {{ source('shop', 'order_items') }}
