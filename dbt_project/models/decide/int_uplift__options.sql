{{ config(materialized='view') }}

{{ uplift.options(
    uplift.prices(ref('uplift', 'int_uplift__listings'), uplift.study(), measured=true),
    ref('uplift', 'int_uplift__incentive_corrections'),
    ref('uplift', 'int_uplift__exclusions'),
    ref('uplift', 'int_uplift__cluster_design'),
    ref('uplift', 'int_uplift__units'),
) }}
