{{ config(materialized='view') }}
{% set study = uplift.study('stg_uplift__new_study') %}
{% set source = uplift.raw_rows('stg_uplift__new_', study) %}
{% set rule = study.eligibility or {'columns': []} %}
{#- The source has all of the rule's columns or, if the rule is `where`, perhaps none. Then every row passes. -#}
{% set applies = not rule.columns or rule.columns[0] | lower in uplift.column_kinds(source) %}

{{ uplift.typed_columns(
    source,
    ref('uplift', 'stg_uplift__new_columns'),
    ref('uplift', 'stg_uplift__new_codes'),
    dict(study, derive=rule.derive if applies and rule.sql else study.derive, audience={'eligible': applies and rule.sql})
) }}
