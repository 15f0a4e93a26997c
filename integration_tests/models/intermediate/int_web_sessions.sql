with gaps as (

    select
        *,
        lag(happened_at) over (
            partition by customer_id order by happened_at, event_id
        ) as previous_at
    from {{ ref('stg_web_events') }}
    where customer_id is not null

),

numbered as (

    select
        *,
        sum(
            case
                when {{ dbt.datediff('previous_at', 'happened_at', 'minute') }}
                    <= {{ var('session_gap_minutes') }} then 0
                else 1
            end
        ) over (
            partition by customer_id order by happened_at, event_id
            rows between unbounded preceding and current row
        ) as session_number
    from gaps

)

select
    customer_id,
    session_number,
    min(happened_at) as started_at,
    count(*) as page_views,
    bool_or(page = '/checkout') as reached_checkout
from numbered
group by all
