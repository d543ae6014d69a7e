{{ uplift.date_spans(ref('uplift', 'int_uplift__units')) }}
