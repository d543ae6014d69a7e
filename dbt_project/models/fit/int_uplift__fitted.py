def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    checks = dbt.ref("uplift", "uplift__checks")
    comparisons = dbt.ref("uplift", "int_uplift__comparisons")
    features = dbt.ref("uplift", "int_uplift__features")
    bands = dbt.ref("uplift", "int_uplift__band_counts")
    spellings = dbt.ref("uplift", "int_uplift__spellings")
    columns = dbt.ref("uplift", "int_uplift__matrix_columns")
    assignment = dbt.ref("uplift", "int_uplift__assignment_model")
    sample = dbt.ref("uplift", "int_uplift__sample")
    examples = dbt.ref("uplift", "int_uplift__examples")
    return in_duckdb(
        "int_uplift__fitted",
        session,
        study,
        checks,
        comparisons,
        features,
        bands,
        spellings,
        columns,
        assignment,
        sample,
        examples,
    )
