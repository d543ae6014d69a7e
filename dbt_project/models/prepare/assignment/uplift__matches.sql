with

units as (
    select * from {{ ref('uplift', 'stg_uplift__rows') }}
)

select
    {{ uplift.run_columns(uplift.study()) }},
    arms.arm,
    treated.unit_id as treated_id,
    control.unit_id as control_id,
    pairs.distance
from {{ ref('uplift', 'int_uplift__pairs') }} as pairs
inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on pairs.arm_id = arms.arm_id
inner join units as treated on pairs.treated_row = treated.row_id
inner join units as control on pairs.control_row = control.row_id
