{{ uplift.overspend(
    ref('uplift', 'uplift__scored'), ref('uplift', 'int_uplift__new_offers'), uplift.study('stg_uplift__new_study')
) }}
