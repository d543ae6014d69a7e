{{ uplift.limits(ref('uplift', 'stg_uplift__new_rows'), uplift.stored_ranges(uplift.study()), with_summary=true) }}
