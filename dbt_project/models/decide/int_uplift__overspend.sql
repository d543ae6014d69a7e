{{ uplift.overspend(ref('uplift', 'uplift__audience'), ref('uplift', 'int_uplift__options'), uplift.study()) }}
