{{ uplift.clocks(
    ref('uplift', 'stg_uplift__source'),
    ref('uplift', 'stg_uplift__sides'),
    ref('uplift', 'stg_uplift__side_columns'),
    uplift.study(),
) }}
