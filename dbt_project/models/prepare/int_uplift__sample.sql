-- The rows that Python holds in memory: all, or the same random share of each arm in a large study.
{{ config(materialized='view') }}
{% set study = uplift.study() %}

select * from {{ ref('uplift', 'int_uplift__matrix') }}
where
    draw * (select max(n_units) from {{ ref('uplift', 'int_uplift__arms') }}) < {{ study.sample_rows }}
    and (select count(*) from {{ ref('uplift', 'int_uplift__input_findings') }}) = 0
