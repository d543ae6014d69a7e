def model(dbt, session):
    from upliftdb.steps import in_duckdb

    study = dbt.ref("uplift", "stg_uplift__study")
    features = dbt.ref("uplift", "int_uplift__features")
    spellings = dbt.ref("uplift", "int_uplift__spellings")
    examples = dbt.ref("uplift", "int_uplift__rule_examples")
    return in_duckdb("int_uplift__rule_tree", session, study, features, spellings, examples)
