{{ config(meta={'remedy': 'Exploration alone would cost more than the budget. Lower audience.explore_share.'}) }}

{{ uplift.overspend(
    ref('uplift', 'uplift__scored'), ref('uplift', 'int_uplift__new_options'), uplift.study('stg_uplift__new_study')
) }}
