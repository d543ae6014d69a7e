{{ uplift.profile_columns(
    uplift.raw_rows('stg_uplift__', uplift.study()),
    uplift.study(),
) }}
