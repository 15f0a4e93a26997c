with history as (

    select
        customer_id,
        min(order_date) as first_order_date,
        max(order_date) as last_order_date,
        count(*) as order_count,
        sum(amount) as lifetime_value
    from {{ ref('orders') }}
    where is_kept
    group by customer_id

)

select
    customer_id,
    concat_ws(' ', people.first_name, people.last_name) as full_name,
    people.email,
    people.country_code,
    history.first_order_date,
    history.last_order_date,
    coalesce(history.order_count, 0) as order_count,
    history.lifetime_value,
    case
        when history.order_count >= 5 then 'regular'
        when history.order_count >= 1 then 'occasional'
        else 'prospect'
    end as segment
from {{ ref('stg_customers') }} as people
left join history using (customer_id)
