{% set features = ref('uplift', 'int_uplift__features') %}
{% set ids, columns = [], [] %}
{% for feature in uplift.fetch(features, rest="where kind != 'category'") %}
    {% do ids.append(feature.feature_id) %}{% do columns.append('f' ~ feature.feature_id) %}
{% endfor %}

with

cells as (
    select weight, {{ uplift.stack('position', {'feature_id': ids or [0], 'value': columns or ['cast(null as double)']}) }}
    from {{ ref('uplift', 'int_uplift__units') }}
    where draw * (select max(n_units) from {{ ref('uplift', 'int_uplift__arms') }}) < 1e5
),

counted as (
    select feature_id, value, sum(weight) as n
    from cells
    where value is not null
    group by feature_id, value
),

-- Windows spill to disk, where percentile aggregates would hold every cell in memory.
running as (
    select
        *,
        sum(n) over (partition by feature_id order by value rows unbounded preceding) as n_so_far,
        sum(n) over (partition by feature_id) as n_known,
        value = max(value) over (partition by feature_id) as is_last,
        count(*) over (partition by feature_id) <= 10 as is_discrete
    from counted
),

tops as (
    select
        feature_id,
        is_discrete,
        value,
        is_last
    from running
    where is_discrete or is_last or floor(10 * n_so_far / n_known + 1e-9) > floor(10 * (n_so_far - n) / n_known + 1e-9)
),

written as (
    select
        tops.*,
        case
            when kind = 'date' then replace(cast({{ uplift.from_days('value') }} as string), ' 00:00:00', '')
            else {{ uplift.number_text("cast(printf('%.10g', value) as double)") }}
        end as top
    from tops
    inner join {{ features }} using (feature_id)
),

numbers as (
    select
        *,
        row_number() over (partition by feature_id order by value) - 1 as band,
        lag(top) over (partition by feature_id order by value) as bottom
    from written
)

select
    feature_id,
    cast(band as int) as band,
    case when not is_last then value end as up_to,
    case
        when is_discrete then top
        when bottom is null then 'up to ' || top
        when is_last then 'over ' || bottom
        else 'over ' || bottom || ' to ' || top
    end as level
from numbers

union all

select distinct
    feature_id,
    least(coalesce(code, {{ uplift.other_band() }}), {{ uplift.other_band() }}) as band,
    cast(null as double) as up_to,
    case when code < {{ uplift.other_band() }} then level else '(other)' end as level
from {{ ref('uplift', 'int_uplift__spellings') }}

union all

select
    feature_id,
    -1 as band,
    cast(null as double) as up_to,
    '(missing)' as level
from {{ features }}
