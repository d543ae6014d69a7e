with

spellings as (
    {{ uplift.count_spellings(ref('uplift', 'stg_uplift__new_rows'), 'is_eligible') }}
),

trained as (
    select distinct feature_id, level_key, level, code from {{ ref('uplift', 'int_uplift__spellings') }}
),

-- Yes, TRUE and 1 are one level.
answers as (
    select feature_id, {{ uplift.truth_value('level_key') }} as answer, min(level) as level, min(code) as code
    from trained
    group by 1, 2
    having count(*) = 1
),

-- Every spelling is encoded, and only eligible rows are counted.
matched as (
    select
        spellings.feature_id,
        spelling,
        spellings.level_key,
        n_training as n,
        sum(n_training) over (partition by spellings.feature_id, spellings.level_key) as n_of_level,
        coalesce(trained.level, answers.level) as level,
        case when trained.level is null then answers.code else trained.code end as code
    from spellings
    left join trained on spellings.feature_id = trained.feature_id and spellings.level_key = trained.level_key
    left join answers on spellings.feature_id = answers.feature_id and {{ uplift.truth_value('spellings.level_key') }} = answer
)

select
    matched.*,
    level is null and {{ uplift.is_new_level('n_of_level', 'n_eligible', uplift.stored_ranges(uplift.study())) }} as is_new_kind
from matched
cross join (select n_eligible from {{ ref('uplift', 'int_uplift__new_limits') }}) as counts
