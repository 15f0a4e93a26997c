select
    id as event_id,
    customer_id,
    split_part(url, '?', 1) as page,
    happened_at
from {{ source('shop', 'web_events') }}
qualify row_number() over (partition by id order by loaded_at desc) = 1
