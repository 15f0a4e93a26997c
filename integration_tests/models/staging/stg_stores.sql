select
    id as store_id,
    name as store_name,
    upper(city) as city,
    cast(tax_rate as decimal(4, 2)) as tax_rate,
    opened_on
from {{ ref('stores') }}
