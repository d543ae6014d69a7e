def model(dbt, session):
    from upliftdb.steps import in_duckdb

    request = dbt.ref("uplift", "stg_uplift__request")
    return in_duckdb("stg_uplift__study", session, request)
