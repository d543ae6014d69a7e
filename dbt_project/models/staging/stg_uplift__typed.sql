{{ config(materialized='view') }}

{{ uplift.typed_columns(
    uplift.raw_rows('stg_uplift__', uplift.study()),
    ref('uplift', 'stg_uplift__columns'),
    ref('uplift', 'stg_uplift__codes'),
    uplift.study(),
) }}
