"""What the graph runs on: dbt, DuckDB, Spark, and the scratch folder of a run."""
