{{ config(materialized='view') }}

{{ uplift.options(ref('uplift', 'int_uplift__new_predictions'), uplift.study('stg_uplift__new_study')) }}
