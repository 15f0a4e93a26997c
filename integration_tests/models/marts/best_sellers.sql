select product_name, units
from {{ ref('product_sales') }}
order by revenue desc, product_id
limit 3
