def model(dbt, session):
    from upliftdb.steps import in_duckdb

    fitted = dbt.ref("uplift", "int_uplift__fitted")
    units = dbt.ref("uplift", "int_uplift__list_units")
    return in_duckdb("int_uplift__list_predictions", session, fitted, units)
