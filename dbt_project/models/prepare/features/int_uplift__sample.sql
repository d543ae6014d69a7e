-- Rare events carry most of what can be learned, so they may fill half of the sample. Weights make up for that.
{{ config(materialized='view') }}
{% set study = uplift.study() %}
{% set totals = ref('uplift', 'int_uplift__outcome_totals') %}
{% set events = [] %}
{% for rare in uplift.fetch(
    totals,
    'outcome_id, sum(n_nonzero) < 0.2 * sum(n) as is_zero_usual',
    'group by outcome_id having sum(n_nonzero) < 0.2 * sum(n) or (bool_and(is_binary) and sum(n_nonzero) > 0.8 * sum(n))'
) %}
    {% do events.append('y' ~ rare.outcome_id ~ (' != 0' if rare.is_zero_usual else ' = 0')) %}
{% endfor %}
{% set is_event = 'coalesce(' ~ (events | join(' or ') or 'false') ~ ', false)' %}

with

counts as (
    select
        count(*) as n_rows,
        count(*) filter (where {{ is_event }}) as n_events
    from {{ ref('uplift', 'int_uplift__units') }}
),

rates as (
    select
        event_rate,
        ({{ study.sample_rows }} - event_rate * n_events) / greatest(n_rows - n_events, 1) as other_rate
    from (
        select *, least(1, {{ study.sample_rows }}e0 / least(greatest(2 * n_events, 1), n_rows)) as event_rate from counts
    ) as of_events
),

rated as (
    select
        matrix.*,
        -- A rare arm keeps enough rows to learn from.
        least(1, greatest(case when {{ is_event }} then event_rate else other_rate end, 5e2 / arms.n)) as rate
    from {{ ref('uplift', 'int_uplift__matrix') }} as matrix
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on matrix.given_arm = arms.arm_id
    cross join rates
)

select *, weight / rate as sample_weight
from rated
where draw < rate and (select count(*) from {{ ref('uplift', 'int_uplift__input_findings') }}) = 0
