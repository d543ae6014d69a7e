def model(dbt, session):
    from upliftdb.steps import in_duckdb

    assignment = dbt.ref("uplift", "int_uplift__assignment_model")
    matrix = dbt.ref("uplift", "int_uplift__matrix")
    return in_duckdb("int_uplift__propensities", session, assignment, matrix)
