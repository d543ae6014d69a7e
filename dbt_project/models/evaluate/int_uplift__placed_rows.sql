-- The scores tied at percentile p are cell 2p, and those between it and the percentile before are cell 2p - 1.
{{ config(materialized='view') }}
{% set keys = uplift.ranking_keys() | join(', ') %}

with

percentiles as (
    select * from {{ ref('uplift', 'int_uplift__percentiles') }}
),

in_tenths as (
    select
        ranked.*,
        {{ uplift.cuts_above('score', 'coarse_') }} as tenth
    from {{ ref('uplift', 'int_uplift__ranked_rows') }} as ranked
    inner join (select * from percentiles where tenth = 0) as coarse using ({{ keys }})
)

select
    in_tenths.*,
    2 * (10 * tenth + {{ uplift.cuts_above('score', 'fine_') }}) + 1
    + cast(
        {% for at in range(1, 11) %}
            score = fine_{{ at }}{{ ' or' if not loop.last }}
        {% endfor %}
        as int
    ) as cell
from in_tenths
inner join percentiles using ({{ keys }}, tenth)
