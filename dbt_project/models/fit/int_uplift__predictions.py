def model(dbt, session):
    from upliftdb.steps import in_duckdb

    fitted = dbt.ref("uplift", "int_uplift__fitted")
    matrix = dbt.ref("uplift", "int_uplift__matrix")
    return in_duckdb("int_uplift__predictions", session, fitted, matrix)
