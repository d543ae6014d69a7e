def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    columns = dbt.ref("uplift", "int_uplift__matrix_columns")
    sample = dbt.ref("uplift", "int_uplift__screen_sample")
    return in_duckdb("int_uplift__screens", session, study, columns, sample)
