{% set study = uplift.study() %}

with

named as (
    select * from {{ ref('uplift', 'int_uplift__named_arms') }}
),

spellings as (
    select
        arm_text,
        {{ uplift.meaning_key('arm_text') }} as arm_key,
        count(*) filter (where is_selected) as n,
        min(line) as first_line
    from {{ ref('uplift', 'stg_uplift__rows') }}
    where arm_text is not null
    group by arm_text
),

arms as (
    select
        arm_key,
        min(arm_text) filter (where is_commonest) as arm,
        sum(n) as n
    from (select *, n = max(n) over (partition by arm_key) as is_commonest from spellings) as counted
    where not {{ uplift.is_missing('arm_text', study, 'name') }} or arm_key in (select arm_key from named)
    group by arm_key
),

roles as (
    select
        *,
        arm_key in (select arm_key from named where setting = 'treatment.control') as is_control,
        n > 0 and (
            {{ 'false' if study.treatment.arms else 'true' }}
            or arm_key in (select arm_key from named where setting = 'treatment.arms')
        ) as is_wanted
    from arms
),

numbered as (
    select
        *,
        sum(cast(is_wanted and not is_control as int)) over () as n_treated_arms,
        sum(cast(is_wanted and not is_control as int)) over (order by arm_key) as position
    from roles
)

select
    arm_text,
    arm_key,
    arm,
    spellings.n,
    first_line,
    n_treated_arms,
    -- A check refuses more arms than this, and the models before it need not work through them.
    cast(case
        when is_control and numbered.n > 0 then 0
        when is_wanted and n_treated_arms <= 30 then position
    end as int) as arm_id
from spellings
inner join numbered using (arm_key)
