select
    id as review_id,
    order_id,
    stars,
    {{ tidy_text('body') }} as review_text,
    is_spam,
    written_on
from {{ source('shop', 'reviews') }}
