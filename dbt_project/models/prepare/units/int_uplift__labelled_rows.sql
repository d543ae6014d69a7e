{{ config(materialized='view') }}
{% set study = uplift.study() %}

select
    source_rows.*,
    arms.arm,
    arms.arm_id,
    case
        when not coalesce(is_selected, false) then 'left out by where'
        when arms.arm is null then 'no treatment'
        when arms.arm_id is null then 'other arm'
        when left_out_because is not null then left_out_because
        when weight = 0 then 'weight of 0'
        when logged_probability = 1 then 'assigned with probability 1'
        when {% for outcome in study.outcomes %}y{{ loop.index0 }} is null{{ ' and ' if not loop.last }}{% endfor %}
            then 'no outcome'
        else 'used'
    end as own_reason
from {{ ref('uplift', 'stg_uplift__rows') }} as source_rows
left join {{ ref('uplift', 'int_uplift__arm_spellings') }} as arms using (arm_text)
