with source as (

    select * from {{ source('shop', 'payments') }}

),

renamed as (

    select
        id as payment_id,
        order_id,
        method as payment_method,
        -- The till records cents.
        amount / 100 as amount,
        paid_at
    from source
    where state <> 'failed'

)

select * from renamed
