{{ uplift.overspend(ref('uplift', 'uplift__audience'), ref('uplift', 'int_uplift__list_offers'), uplift.study()) }}
