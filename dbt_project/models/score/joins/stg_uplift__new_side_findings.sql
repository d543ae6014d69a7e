{{ uplift.side_findings(
    ref('uplift', 'stg_uplift__new_sides'),
    ref('uplift', 'stg_uplift__new_side_columns'),
    ref('uplift', 'stg_uplift__new_clocks'),
    ref('uplift', 'stg_uplift__new_joined'),
    uplift.study('stg_uplift__new_study'),
) }}
