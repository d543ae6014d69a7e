{{ uplift.profile_codes(
    ref('uplift', 'stg_uplift__new_source'),
    ref('uplift', 'stg_uplift__new_columns'),
    uplift.study('stg_uplift__new_study'),
    ref('uplift', 'stg_uplift__codes'),
) }}
