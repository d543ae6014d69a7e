{{ config(materialized='view') }}

with

-- Every arm has the same allowance of rows, which is smaller in a wide study.
allowance as (
    select greatest(1e4, least(2e5, 1e7 / (1 + count(*)))) as n_rows
    from {{ ref('uplift', 'int_uplift__matrix_columns') }}
)

select
    matrix.*,
    draw * n * (n_treated_arms + 1) < greatest(n_rows / 5, 6e3) as is_fitted
from {{ ref('uplift', 'int_uplift__matrix') }} as matrix
inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on matrix.given_arm = arms.arm_id
cross join allowance
where
    draw * n * (n_treated_arms + 1) < n_rows
    and open_arms is null
    and (select count(*) from {{ ref('uplift', 'int_uplift__input_findings') }}) = 0
