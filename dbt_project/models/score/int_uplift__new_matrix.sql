{{ config(materialized='view') }}

select
    row_id,
    unit_id,
    cluster,
    draw,
    unit_value{{ uplift.matrix_columns() }}
from (
    {{ uplift.encode(ref('uplift', 'stg_uplift__new_rows'), ref('uplift', 'int_uplift__new_spellings')) }}
) as encoded
