{{ config(meta={'remedy': 'Exploration alone would cost more than the budget. Lower audience.explore_share.'}) }}

{{ uplift.overspend(ref('uplift', 'uplift__audience'), ref('uplift', 'int_uplift__options'), uplift.study()) }}
