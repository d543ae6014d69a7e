{% set study = uplift.study('stg_uplift__new_study') %}
{% set source = uplift.raw_rows('stg_uplift__new_', study) %}
{% set rule = study.eligibility or {'columns': []} %}
{% set skipped = " The study's `where` was not applied, because these rows lack " ~ rule.columns | join(', ') ~ '.' %}
{% set is_skipped = rule.columns and rule.columns[0] | lower not in uplift.column_kinds(source) %}

select message || {{ uplift.literal(skipped if is_skipped else '') }} || (
    select coalesce(' ' || {{ uplift.joined('message', ' ', 'subject') }}, '')
    from {{ uplift.found_in_sides(ref('uplift', 'stg_uplift__new_side_findings'), study) }}
) as message
from ({{ uplift.reading(source, ref('uplift', 'stg_uplift__new_columns')) }}) as reading
