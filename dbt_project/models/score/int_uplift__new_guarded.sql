-- A budget decides who is treated too, so under one the price of harm is worked out again for these rows.
{{ config(materialized='view') }}
{% set study = uplift.study('stg_uplift__new_study') %}

{{ uplift.guarded_offers(ref('uplift', 'int_uplift__new_offers'), study, study.money.is_limited) }}
