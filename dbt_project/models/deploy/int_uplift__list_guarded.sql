{{ config(materialized='view') }}

{{ uplift.guarded_offers(ref('uplift', 'int_uplift__list_offers'), uplift.study(), true) }}
