def model(dbt, session):
    from upliftdb.steps import in_duckdb

    request = dbt.ref("uplift", "stg_uplift__new_request")
    trained = dbt.ref("uplift", "stg_uplift__study")
    profile = dbt.ref("uplift", "stg_uplift__columns")
    return in_duckdb("stg_uplift__new_study", session, request, trained, profile)
