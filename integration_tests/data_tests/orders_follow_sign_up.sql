select orders.order_id
from {{ ref('stg_orders') }} as orders
inner join {{ ref('stg_customers') }} as customers
    on orders.customer_id = customers.customer_id
where orders.order_date < customers.signed_up_on
