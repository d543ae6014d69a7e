{{ uplift.clocks(
    ref('uplift', 'stg_uplift__new_source'),
    ref('uplift', 'stg_uplift__new_sides'),
    ref('uplift', 'stg_uplift__new_side_columns'),
    uplift.study('stg_uplift__new_study'),
) }}
