{{ config(materialized='view') }}

{{ uplift.options(ref('uplift', 'int_uplift__dr_scores'), uplift.study(), measured=true) }}
