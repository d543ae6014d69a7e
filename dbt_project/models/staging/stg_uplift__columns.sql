{{ uplift.profile_columns(ref('uplift', 'stg_uplift__source'), uplift.study()) }}
