with paid as (

    select
        order_id,
        sum(amount) as amount,
        count(distinct payment_method) as payment_methods
    from {{ ref('stg_payments') }}
    group by order_id

),

baskets as (

    select
        order_id,
        sum(quantity) as item_count,
        sum(line_total) as basket_total,
        count(*) filter (where category = 'drink') as drink_lines
    from {{ ref('int_order_lines') }}
    group by order_id

)

select
    o.order_id,
    o.customer_id,
    o.store_id,
    o.order_date,
    o.status,
    o.channel,
    case when o.status in ('returned', 'cancelled') then false else true end as is_kept,
    paid.amount,
    paid.payment_methods,
    coalesce(baskets.item_count, 0) as item_count,
    baskets.basket_total,
    baskets.drink_lines,
    reviews.stars
from {{ ref('stg_orders') }} as o
left join paid on o.order_id = paid.order_id
left join baskets on o.order_id = baskets.order_id
left join {{ ref('int_latest_reviews') }} as reviews on o.order_id = reviews.order_id
