select {{ columns_except(ref('customers'), ['email', 'first_order_date']) }}
from {{ ref('customers') }}
