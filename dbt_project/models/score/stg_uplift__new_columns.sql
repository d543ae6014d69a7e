{{ uplift.profile_columns(
    ref('uplift', 'stg_uplift__new_source'), uplift.study('stg_uplift__new_study'), ref('uplift', 'stg_uplift__columns')
) }}
