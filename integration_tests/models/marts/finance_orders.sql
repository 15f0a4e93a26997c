select
    order_id,
    order_date,
    status,
    amount,
    'AUD' as currency
from {{ ref('orders') }}
