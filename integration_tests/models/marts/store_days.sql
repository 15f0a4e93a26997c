with daily as (

    select
        store_id,
        order_date,
        {% for channel in var('sales_channels') -%}
        sum(case when channel = '{{ channel }}' then 1 else 0 end) as {{ channel }}_orders,
        {% endfor -%}
        sum(basket_total) as takings
    from {{ ref('orders') }}
    group by 1, 2

)

select
    daily.*,
    daily.takings * stores.tax_rate as tax_due,
    sum(daily.takings) over (
        partition by daily.store_id order by daily.order_date
    ) as takings_to_date
from daily
inner join {{ ref('stg_stores') }} as stores
    on daily.store_id = stores.store_id
