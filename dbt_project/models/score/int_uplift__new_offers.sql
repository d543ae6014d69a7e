{{ config(materialized='view') }}

with

{{ uplift.offers(ref('uplift', 'int_uplift__new_predictions'), uplift.study('stg_uplift__new_study'), trims=true) }}

select * from offers
