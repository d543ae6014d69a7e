{{ config(materialized='view') }}

{{ uplift.typed_columns(
    ref('uplift', 'stg_uplift__source'), ref('uplift', 'stg_uplift__columns'), ref('uplift', 'stg_uplift__codes'), uplift.study()
) }}
