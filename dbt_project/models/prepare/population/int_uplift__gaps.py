def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    rows = dbt.ref("uplift", "int_uplift__gap_rows")
    return in_duckdb("int_uplift__gaps", session, study, rows)
