{% set new_rows = ref('uplift', 'stg_uplift__new_rows') %}
{% set strata = ref('uplift', 'int_uplift__strata') %}

with

-- An experiment's chances are its arms' shares, which trim nobody. Nor does a model from 0.1.0, which has no ranges.
chances as (
    select row_id, arm_id, p_treated, p_control
    from {{ ref('uplift', 'int_uplift__new_predictions') }}
    where {{ 'true' if uplift.fetch(ref('uplift', 'int_uplift__ranges'), 'feature_id', 'limit 1') else 'false' }}
),

in_gaps as (
    select * from (
        {{ uplift.in_gaps(new_rows, [ref('uplift', 'int_uplift__gaps'), ref('uplift', 'int_uplift__new_gaps')]) }}
    ) as by_features
    {% if uplift.fetch(strata, 'stratum', 'where lacks_an_arm limit 1') %}
        union all
        select row_id, null from {{ new_rows }} where stratum in (select stratum from {{ strata }} where lacks_an_arm)
    {% endif %}
),

{{ uplift.exclusions(new_rows, 'chances', 'in_gaps') }}
