with source as (

    select * from {{ source('shop', 'orders') }}

),

renamed as (

    select
        id as order_id,
        customer_id,
        store_id,
        ordered_at,
        cast(ordered_at as date) as order_date,
        status,
        coalesce(channel, 'counter') as channel,
        upper(coupon) as coupon_code,
        notes,
        updated_at
    from source
    {% if var('include_test_orders') %}
    where ordered_at is not null
    {% else %}
    where not is_test
    {% endif %}

)

select * from renamed
