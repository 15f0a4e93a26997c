select
    id as customer_id,
    first_name,
    last_name,
    lower(email) as email,
    phone,
    upper(country) as country_code,
    signed_up_on,
    referred_by as referrer_id
from {{ source('shop', 'customers') }}
