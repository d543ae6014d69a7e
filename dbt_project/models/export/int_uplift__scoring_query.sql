{{ config(enabled=project_name == 'uplift') }}
{% set study = uplift.study('stg_uplift__new_study') %}
-- depends_on: {{ ref('uplift', 'stg_uplift__new_typed') }}
-- depends_on: {{ ref('uplift', 'stg_uplift__columns') }}
-- depends_on: {{ ref('uplift', 'int_uplift__features') }}
-- depends_on: {{ ref('uplift', 'int_uplift__spellings') }}
-- depends_on: {{ ref('uplift', 'int_uplift__date_spans') }}
-- depends_on: {{ ref('uplift', 'int_uplift__ranges') }}
-- depends_on: {{ ref('uplift', 'int_uplift__gaps') }}
-- depends_on: {{ ref('uplift', 'int_uplift__strata') }}
-- depends_on: {{ ref('uplift', 'int_uplift__arms') }}
-- depends_on: {{ ref('uplift', 'int_uplift__terms') }}
-- depends_on: {{ ref('uplift', 'int_uplift__incentive_corrections') }}
-- depends_on: {{ ref('uplift', 'int_uplift__recommendation') }}
-- depends_on: {{ ref('uplift', 'int_uplift__rule_tree') }}
-- depends_on: {{ ref('uplift', 'int_uplift__cut_off') }}
-- depends_on: {{ ref('uplift', 'int_uplift__list_harm_price') }}
-- depends_on: {{ ref('uplift', 'int_uplift__campaign_time') }}

select {{ uplift.literal(uplift.scoring_query(study) if study.export else none) }} as query
