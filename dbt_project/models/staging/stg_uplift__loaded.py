def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    return in_duckdb("stg_uplift__loaded", session, study)
