-- The population stability index of each feature's bands, in the eligible new rows against the study's.
{% set limits, spellings = ref('uplift', 'int_uplift__new_limits'), ref('uplift', 'int_uplift__new_spellings') %}

with

-- About 100,000 rows, spread evenly through the file, give the index to three decimals.
sampled as (
    select * from {{ ref('uplift', 'stg_uplift__new_rows') }}
    where is_eligible and row_id % 1000003 * 618035 % 1000003 < (select 1000003 * 1e5 / greatest(n_eligible, 1) from {{ limits }})
),

encoded as (
    {{ uplift.encode('sampled', spellings) }}
),

new_counts as (
    select feature_id, band, count(*) as n_new
    from ({{ uplift.feature_rows('encoded', ['row_id']) }}) as feature_rows
    group by feature_id, band
),

-- Half a row in every band keeps an empty one finite.
shares as (
    select
        feature_id,
        band,
        coalesce(n_new, 0) as n_new,
        {% for side in ['new', 'trained'] %}
            (coalesce(n_{{ side }}, 0) + 0.5e0) / sum(coalesce(n_{{ side }}, 0) + 0.5e0) over (partition by feature_id)
                as share_{{ side }},
        {% endfor %}
        coalesce(n_trained, 0) as n_trained
    from new_counts
    full outer join {{ ref('uplift', 'int_uplift__band_counts') }} using (feature_id, band)
),

indexes as (
    select
        feature_id,
        sum((share_new - share_trained) * ln(share_new / share_trained)) as psi,
        -- What two samples of these sizes would show by chance, at most.
        (count(*) + 3 * sqrt(2 * count(*))) * (1 / sum(n_new) + 1 / sum(n_trained)) as by_chance,
        sum(case when band = -1 then n_new else 0 end) / sum(n_new) as share_missing
    from shares
    group by feature_id
    having sum(n_new) > 0
),

unseen as (
    select
        feature_id, cast(sum(n) as bigint) as n_unseen, max_by(spelling, n) as unseen_example,
        bool_or(is_new_kind) as has_new_kind
    from {{ spellings }}
    where level is null and n > 0
    group by feature_id
)

select
    {{ uplift.run_columns(uplift.study('stg_uplift__new_study')) }},
    feature,
    psi,
    psi > 0.1 + by_chance as has_drifted,
    share_missing,
    days_moved,
    coalesce(n_unseen, 0) as n_unseen,
    unseen_example,
    case
        when has_new_kind then true
        {% for range in uplift.stored_ranges(uplift.study()) %}
            when feature_id = {{ range.feature_id }} then is_passed_{{ range.feature_id }}
        {% endfor %}
        else false
    end as is_outside_study
from indexes
cross join {{ limits }}
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
left join {{ ref('uplift', 'stg_uplift__new_date_shifts') }} using (feature_id)
left join unseen using (feature_id)
order by feature_id
