name: uplift
version: 0.2.0
profile: uplift
require-dbt-version: [">=1.11.0", "<2.0.0"]

macro-paths: [macros, "{{ 'scratch' if env_var('UPLIFT_SCRATCH', '') else 'none' }}"]

flags:
  send_anonymous_usage_stats: false

models:
  uplift:
    +materialized: table
    # For Spark; DuckDB ignores it.
    +file_format: parquet
    staging:
      +tags: [uplift_train]
      joins: {+tags: [uplift_joins]}
    prepare: {+tags: [uplift_train]}
    checks: {+tags: [uplift_train]}
    fit: {+tags: [uplift_train]}
    evaluate: {+tags: [uplift_train]}
    effects: {+tags: [uplift_train]}
    explain: {+tags: [uplift_train]}
    decide: {+tags: [uplift_train]}
    deploy: {+tags: [uplift_train]}
    answers: {+tags: [uplift_train]}
    monitor: {+tags: [uplift_train]}
    run: {+tags: [uplift_train]}
    score:
      +tags: [uplift_score]
      joins: {+tags: [uplift_joins]}
