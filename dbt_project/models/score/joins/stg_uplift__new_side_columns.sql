{{ uplift.side_columns(
    ref('uplift', 'stg_uplift__new_source'),
    ref('uplift', 'stg_uplift__new_sides'),
    uplift.study('stg_uplift__new_study'),
) }}
