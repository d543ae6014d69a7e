def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    propensities = dbt.ref("uplift", "int_uplift__matchable")
    return in_duckdb("int_uplift__pairs", session, study, propensities)
