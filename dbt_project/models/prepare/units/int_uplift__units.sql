{{ config(materialized='view') }}
{% set study = uplift.study() %}

select
    row_id,
    unit_id,
    cluster,
    arm,
    arm_id as given_arm,
    {% for prefix, columns in {'y': study.outcomes, 'f': study.features, 'k': study.keep, 'b': study.baselines}.items() %}
        {% for column in columns %}{{ prefix }}{{ loop.index0 }}, {% endfor %}
    {% endfor %}
    unit_value,
    weight,
    probability,
    logged_probability,
    stratum_id,
    draw,
    coalesce(
        is_marked_test, ranked.is_test, split_key < {{ uplift.number(study.test_split.share) }} * power(2, 60)
    ) as is_test,
    coalesce(ranked.fold_key, accounted.fold_key) as fold_key,
    cast(coalesce(ranked.block_id, split_key % {{ uplift.max_blocks() }}) as int) as block_id,
    case
        when cluster is not null then cast(coalesce(ranked.block_id, split_key % {{ uplift.max_blocks() }}) as int)
    end as cluster_id
from {{ ref('uplift', 'int_uplift__accounted_rows') }} as accounted
left join {{ ref('uplift', 'int_uplift__ranked_groups') }} as ranked using (split_key)
where reason = 'used'
