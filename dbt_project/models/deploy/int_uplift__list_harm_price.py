def model(dbt, session):
    from upliftdb.steps import in_duckdb

    options = dbt.ref("uplift", "int_uplift__list_guarded")
    return in_duckdb("int_uplift__list_harm_price", session, options)
