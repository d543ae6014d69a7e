{{ config(materialized='view') }}

{{ uplift.loaded_rows(ref('uplift', 'stg_uplift__new_loaded')) }}
