{{ uplift.profile_codes(
    uplift.raw_rows('stg_uplift__new_', uplift.study('stg_uplift__new_study')),
    ref('uplift', 'stg_uplift__new_columns'),
    uplift.study('stg_uplift__new_study'),
    ref('uplift', 'stg_uplift__codes'),
) }}
