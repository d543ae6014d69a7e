{{ uplift.side_findings(
    ref('uplift', 'stg_uplift__sides'),
    ref('uplift', 'stg_uplift__side_columns'),
    ref('uplift', 'stg_uplift__clocks'),
    ref('uplift', 'stg_uplift__joined'),
    uplift.study(),
) }}
