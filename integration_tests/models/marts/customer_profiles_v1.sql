select customer_id, full_name, email, segment
from {{ ref('customers') }}
