with

-- An experiment's chances are its arms' shares, which trim nobody. Nor does a model from 0.1.0, which has no ranges.
chances as (
    select row_id, arm_id, p_treated, p_control
    from {{ ref('uplift', 'int_uplift__new_predictions') }}
    where {{ 'true' if uplift.fetch(ref('uplift', 'int_uplift__ranges'), 'feature_id', 'limit 1') else 'false' }}
),

{{ uplift.exclusions(
    ref('uplift', 'stg_uplift__new_rows'),
    'chances',
    [ref('uplift', 'int_uplift__gaps'), ref('uplift', 'int_uplift__new_gaps')]
) }}
