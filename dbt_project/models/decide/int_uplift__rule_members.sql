with

steps as (
    select step, sum(sum(weight)) over () / sum(weight) as stands_for, step = max(step) over () as is_last
    from {{ ref('uplift', 'int_uplift__units') }}
    where is_test and is_typical
    group by step
)

select
    row_id,
    stands_for,
    {{ uplift.by_rule('rule_id') }} as rule_id,
    {{ uplift.by_rule('arm_id') }} as rule_arm
from {{ ref('uplift', 'int_uplift__encoded') }}
inner join steps using (step)
where is_last and (select count(*) from {{ ref('uplift', 'int_uplift__rule_tree') }}) > 0
