{{ uplift.in_gaps(ref('uplift', 'int_uplift__units'), [ref('uplift', 'int_uplift__gaps')]) }}
