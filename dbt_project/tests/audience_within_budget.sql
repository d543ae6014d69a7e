{{ config(meta={'remedy': 'Exploration alone would cost more than the budget. Lower audience.explore_share.'}) }}

select * from {{ ref('uplift', 'int_uplift__overspend') }}
