{{ uplift.joined_rows(
    ref('uplift', 'stg_uplift__new_source'),
    ref('uplift', 'stg_uplift__new_sides'),
    ref('uplift', 'stg_uplift__new_side_columns'),
    ref('uplift', 'stg_uplift__new_clocks'),
    uplift.study('stg_uplift__new_study'),
) }}
