{{ config(materialized='view') }}

{{ uplift.loaded_rows(ref('uplift', 'stg_uplift__loaded')) }}
