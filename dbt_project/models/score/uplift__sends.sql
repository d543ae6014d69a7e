{{ config(
    materialized='incremental', incremental_strategy='append', full_refresh=false, on_schema_change='append_new_columns',
    tags=['uplift_history']
) }}
{% set study = uplift.study('stg_uplift__new_study') %}

with

latest as (
    select
        study,
        run_id,
        unit_id,
        cluster,
        best_arm,
        send_arm,
        status,
        assignment_probability,
        uplift,
        expected_profit,
        expected_cost,
        rank,
        salt,
        scored_at,
        {{ 'assigned_at' if study.assigned_at else 'scored_at' }} as assigned_at
    from {{ ref('uplift', 'uplift__scored') }}
    -- A list that passes its budget is not sent.
    where (select count(*) from {{ ref('uplift', 'int_uplift__new_overspend') }}) = 0
)

select * from latest
{% if is_incremental() %}
    where scored_at > (select coalesce(max(scored_at), cast('1970-01-01' as timestamp)) from {{ this }})
{% elif execute and config.get('materialized') == 'table' and load_relation(this) %}
    -- A host project that makes every model a table must not lose the earlier lists.
    union all by name
    select * from {{ this }}
    where scored_at not in (select scored_at from latest)
{% endif %}
