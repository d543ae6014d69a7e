{{ config(materialized='view') }}
{% set study = uplift.study() %}

select matrix.*
from {{ ref('uplift', 'int_uplift__matrix') }} as matrix
inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on matrix.given_arm = arms.arm_id
where
    (
        draw * n_units < {{ study.sample_rows }}
        -- A rare arm keeps enough rows to learn from. That would distort a fitted propensity.
        or draw * n < {{ 500 if study.design == 'randomized' else 20 }}
    )
    and (select count(*) from {{ ref('uplift', 'int_uplift__input_findings') }}) = 0
