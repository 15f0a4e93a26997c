select
    profiles.customer_id,
    profiles.full_name,
    (
        select count(*)
        from {{ ref('int_web_sessions') }} as sessions
        where sessions.customer_id = profiles.customer_id
    ) as visits
from {{ ref('customer_profiles') }} as profiles
where profiles.segment <> 'prospect'
    and not exists (
        select 1
        from {{ ref('stg_orders') }} as recent
        where recent.customer_id = profiles.customer_id
            and recent.order_date >= date '2025-03-17'
    )
