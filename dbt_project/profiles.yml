uplift:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('UPLIFT_DATABASE', 'uplift.duckdb') }}"
      # DuckDB and the learners use every core on one model at a time.
      threads: 1
      config_options:
        autoinstall_known_extensions: false
        # The format that BI tools with an older DuckDB can open.
        storage_compatibility_version: v1.0.0
      settings:
        memory_limit: "{{ env_var('UPLIFT_MEMORY_LIMIT', '4GB') }}"
        enable_progress_bar: false
        TimeZone: UTC
    spark:
      type: spark
      method: session
      host: localhost
      schema: "{{ env_var('UPLIFT_SCHEMA', 'uplift') }}"
      threads: 1
