{% set study = uplift.study() %}
{% set typed = ref('uplift', 'stg_uplift__typed') %}
{% set kinds = uplift.column_kinds(typed) %}
{% set numbers = [] %}
{% for outcome in study.outcomes if not outcome.positive %}
    {% do numbers.append([outcome.column, 'name the value that counts, as in {column: ..., positive: ...}']) %}
{% endfor %}
{% for name in study.baselines + [study.treatment.assignment_probability, study.treatment.received, study.weight] if name %}
    {% do numbers.append([name, '']) %}
{% endfor %}

with

named as (
    select
        {{ uplift.unit_columns(kinds, study) }},
        _uplift_selected as is_selected,
        {{ '_uplift_assigned' if study.assigned_at else 'cast(null as bigint)' }} as assigned,
        {{ '_uplift_is_open' if study.has_sides else 'false' }} as is_open,
        {{ '_uplift_round is not null' if study.rounds else 'false' }} as is_later_round,
        case
            when false then cast(null as string)
            {% for name in study.feature_inputs
                if study.assigned_at and kinds.get(name) == 'date' and name != study.assigned_at | lower %}
                -- On the day of assignment, only two times can tell which came first.
                when
                    {{ uplift.microseconds(uplift.quote(name)) }} > _uplift_assigned
                    + case when _uplift_assigned % {{ uplift.one_day() }} = 0 then {{ uplift.one_day() }} - 1 else 0 end
                    then {{ uplift.literal(name) }}
            {% endfor %}
        end as late_feature,
        coalesce(_uplift_eligible, false) as is_eligible,
        nullif({{ uplift.text_of(study.treatment.column, kinds) }}, '') as arm_text,
        lower({{ uplift.name_of(study.test_split.column, kinds, study) }}) as split_text,
        {{ uplift.number_of(study.treatment.assignment_probability, kinds) }} as logged_probability,
        {{ uplift.number_of(study.weight, kinds) if study.weight else '1e0' }} as weight,
        -- A control's cell is often blank, and a count of opens is a yes.
        cast(coalesce({{ uplift.number_of(study.treatment.received, kinds) }}, 0) > 0 as double) as received,
        {% for outcome in study.outcomes %}
            {% if outcome.positive %}
                cast(
                    {{ uplift.meaning_key(uplift.name_of(outcome.column, kinds, study)) }}
                    = {{ uplift.meaning_key(uplift.literal(outcome.positive)) }} as double
                ) as y{{ loop.index0 }},
            {% else %}
                {{ uplift.number_of(outcome.column, kinds) }} as y{{ loop.index0 }},
            {% endif %}
        {% endfor %}
        {% for name in study.keep %}
            {{ uplift.quote(name) }} as k{{ loop.index0 }},
        {% endfor %}
        {% for name in study.baselines %}
            {{ uplift.number_of(name, kinds) }} as b{{ loop.index0 }},
        {% endfor %}
        {{ uplift.stray(numbers, kinds, study) }} as stray
    from {{ typed }}
),

-- The rows of a cluster share a digest, and so their split and their fold.
hashed as (
    select
        *,
        {% if study.assigned_at %}
            {% set same_unit = 'partition by unit_id, is_selected, arm_text is null' %}
            row_number() over ({{ same_unit }} order by assigned nulls last, row_id) > 1 as is_logged_again,
            min({{ uplift.meaning_key('arm_text') }}) over ({{ same_unit }})
            != max({{ uplift.meaning_key('arm_text') }}) over ({{ same_unit }}) as is_in_several_arms,
        {% else %}
            false as is_logged_again,
            false as is_in_several_arms,
        {% endif %}
        md5('{{ study.seed }}' || coalesce(':cluster:' || cluster, ':unit:' || unit_id)) as digest
    from named
)

select
    {% for name in ['row_id', 'line', 'unit_id', 'cluster', 'unit_value', 'is_selected', 'is_eligible', 'arm_text'] %}
        {{ name }},
    {% endfor %}
    {% for prefix, columns in {'y': study.outcomes, 'f': study.features, 'k': study.keep, 'b': study.baselines}.items() %}
        {% for column in columns %}{{ prefix }}{{ loop.index0 }}, {% endfor %}
    {% endfor %}
    assigned,
    late_feature,
    is_later_round,
    case
        when unit_id is null then null
        when is_in_several_arms then 'in several arms'
        when is_logged_again then 'logged again'
        when is_open then 'window not closed'
    end as left_out_because,
    logged_probability,
    received,
    weight,
    stratum,
    stray,
    case
        when split_text = 'test' then true
        when split_text in ('train', 'training') then false
        else {{ uplift.truth_value('split_text') }}
    end as is_marked_test,
    {{ uplift.hash_bits('digest') }} as split_key,
    {{ uplift.hash_bits('digest', 16) }} as fold_key,
    {{ uplift.uniform("'" ~ study.seed ~ ":draw:' || unit_id") }} as draw
from hashed
