{{ config(materialized='view') }}
{% set corrections = ref('uplift', 'int_uplift__incentive_corrections') %}
{% set no_corrections = '(' ~ uplift.constants({'arm_id': 'int', 'grade': 'int', 'correction': 'double'}, []) ~ ')' %}

{{ uplift.options(
    uplift.prices(ref('uplift', 'int_uplift__new_predictions'), uplift.study('stg_uplift__new_study')),
    corrections if uplift.fetch(corrections, 'arm_id', 'limit 1') else no_corrections,
    ref('uplift', 'int_uplift__new_exclusions'),
    ref('uplift', 'int_uplift__recommendation'),
    ref('uplift', 'stg_uplift__new_rows'),
) }}
