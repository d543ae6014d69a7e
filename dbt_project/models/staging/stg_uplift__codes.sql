{{ uplift.profile_codes(
    uplift.raw_rows('stg_uplift__', uplift.study()),
    ref('uplift', 'stg_uplift__columns'),
    uplift.study(),
) }}
