{{ config(materialized='view') }}

select * from {{ ref('uplift', 'int_uplift__options') }}
where not is_test
