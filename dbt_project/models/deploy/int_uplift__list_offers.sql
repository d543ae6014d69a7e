{{ config(materialized='view') }}

with

{{ uplift.offers(ref('uplift', 'int_uplift__list_predictions'), uplift.study()) }}

select * from offers
