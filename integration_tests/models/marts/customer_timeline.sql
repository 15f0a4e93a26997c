select customer_id, 'order' as activity, ordered_at as happened_at, channel as detail
from {{ ref('stg_orders') }}
where customer_id is not null

union all

select customer_id, 'visit', started_at, if(reached_checkout, 'checkout', 'browse')
from {{ ref('int_web_sessions') }}

union all

select referrer_id, 'referral', cast(signed_up_on as timestamp), country_code
from {{ ref('stg_customers') }}
where referrer_id is not null
