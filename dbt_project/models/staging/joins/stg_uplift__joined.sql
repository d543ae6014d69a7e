{{ uplift.joined_rows(
    ref('uplift', 'stg_uplift__source'),
    ref('uplift', 'stg_uplift__sides'),
    ref('uplift', 'stg_uplift__side_columns'),
    ref('uplift', 'stg_uplift__clocks'),
    uplift.study(),
) }}
