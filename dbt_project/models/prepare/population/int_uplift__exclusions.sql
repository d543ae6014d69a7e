with

units as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used'
),

{{ uplift.exclusions('units', ref('uplift', 'int_uplift__propensities'), ref('uplift', 'int_uplift__in_gaps')) }}
