def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    comparisons = dbt.ref("uplift", "int_uplift__comparisons")
    columns = dbt.ref("uplift", "int_uplift__matrix_columns")
    sample = dbt.ref("uplift", "int_uplift__sample")
    return in_duckdb("int_uplift__assignment_model", session, study, comparisons, columns, sample)
