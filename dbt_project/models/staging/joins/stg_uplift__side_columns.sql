{{ uplift.side_columns(
    ref('uplift', 'stg_uplift__source'),
    ref('uplift', 'stg_uplift__sides'),
    uplift.study(),
) }}
