def model(dbt, session):
    from upliftdb.steps import in_duckdb

    findings = dbt.ref("uplift", "int_uplift__new_findings")
    fitted = dbt.ref("uplift", "int_uplift__fitted")
    matrix = dbt.ref("uplift", "int_uplift__new_matrix")
    return in_duckdb("int_uplift__new_predictions", session, findings, fitted, matrix)
