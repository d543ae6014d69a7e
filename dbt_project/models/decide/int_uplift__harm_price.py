def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    options = dbt.ref("uplift", "int_uplift__guarded_options")
    return in_duckdb("int_uplift__harm_price", session, study, options)
