{{ config(meta={
    'remedy': 'Exploration alone would cost more than the budget, or pass audience.max_size. Lower audience.explore_share.'
}) }}

select * from {{ ref('uplift', 'int_uplift__new_overspend') }}
