with ranked as (

    select
        order_id,
        stars,
        review_text,
        row_number() over (
            partition by order_id order by written_on desc, review_id desc
        ) as recency
    from {{ ref('stg_reviews') }}
    where not is_spam

)

select order_id, stars, review_text
from ranked
where recency = 1
