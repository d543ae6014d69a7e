{{ uplift.profile_codes(ref('uplift', 'stg_uplift__source'), ref('uplift', 'stg_uplift__columns'), uplift.study()) }}
