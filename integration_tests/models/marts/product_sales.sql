with sold as (

    select
        lines.product_id,
        sum(lines.quantity) as units,
        sum(lines.line_total) as revenue,
        sum(lines.line_cost) as cost
    from {{ ref('int_order_lines') }} as lines
    where lines.order_id in (
        select order_id from {{ ref('stg_orders') }} where status = 'completed'
    )
    group by 1
    having sum(lines.quantity) > 1

)

select
    products.product_id,
    products.product_name,
    products.category,
    sold.units,
    sold.revenue,
    {{ ratio('(sold.revenue - sold.cost)', 'sold.revenue') }} as margin,
    rank() over (partition by products.category order by sold.units desc) as category_rank
from sold
inner join {{ ref('stg_products') }} as products
    on sold.product_id = products.product_id
