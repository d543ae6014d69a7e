{{ config(materialized='view') }}
{% set study = uplift.study() %}
{% set caps, capped = ref('uplift', 'int_uplift__caps'), study.caps | map(attribute='outcome_id') | list %}

with

placed as (
    select
        accounted.*,
        coalesce(
            cast(is_marked_test as int),
            ranked.step,
            cast(split_key < after_first * power(2, 60) as int)
            + cast(split_key < after_second * power(2, 60) as int)
            + cast(split_key < after_last * power(2, 60) as int)
        ) as step,
        coalesce(ranked.fold_key, accounted.fold_key) as own_fold_key,
        cast(coalesce(ranked.block_id, split_key % {{ uplift.max_blocks() }}) as int) as own_block_id
    from {{ ref('uplift', 'int_uplift__accounted_rows') }} as accounted
    left join {{ ref('uplift', 'int_uplift__ranked_groups') }} as ranked using (split_key)
    cross join {{ ref('uplift', 'int_uplift__step_shares') }}
    where reason = 'used'
)

select
    row_id,
    unit_id,
    cluster,
    arm,
    arm_id as given_arm,
    {% for outcome in study.outcomes %}
        {% set y, cap = 'y' ~ loop.index0, '(select max(cap) from ' ~ caps ~ ' where outcome_id = ' ~ loop.index0 ~ ')' %}
        {% if loop.index0 in capped %}
            {{ y }} as uncapped_{{ y }},
            case when {{ y }} > {{ cap }} then {{ cap }} else {{ y }} end as {{ y }},
        {% else %}
            {{ y }},
        {% endif %}
    {% endfor %}
    {% for prefix, columns in {'f': study.features, 'k': study.keep, 'b': study.baselines}.items() %}
        {% for column in columns %}{{ prefix }}{{ loop.index0 }}, {% endfor %}
    {% endfor %}
    received,
    unit_value,
    weight,
    probability,
    {{ 'probability' if study.treatment.assignment_probability else 'logged_probability' }} as logged_probability,
    open_arms,
    coalesce(learning_weight, 1) as learning_weight,
    -- A sent list holds those whom a model chose. They teach the next one, and do not stand for all customers.
    coalesce(speaks_for_all, true) and not is_later_round as is_typical,
    stratum_id,
    draw,
    step,
    step > 0 as is_test,
    -- Only a study's own test_split keeps rows from the model that makes the list.
    step > 0 and {{ 'true' if study.test_split and not study.evaluation else 'false' }} as is_held_out,
    own_fold_key as fold_key,
    own_block_id as block_id,
    case when cluster is not null then own_block_id end as cluster_id
from placed
left join {{ ref('uplift', 'int_uplift__stratum_designs') }} using (stratum_id)
