select distinct
    orders.coupon_code,
    orders.customer_id,
    history.dbt_valid_to is null and history.status = 'completed' as is_redeemed
from {{ ref('stg_orders') }} as orders
inner join {{ ref('order_history') }} as history
    on orders.order_id = history.order_id
where orders.coupon_code is not null
