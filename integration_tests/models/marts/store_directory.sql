select * from {{ ref('stg_stores') }}
where opened_on is not null
