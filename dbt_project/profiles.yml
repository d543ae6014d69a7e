uplift:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('UPLIFT_DATABASE', 'uplift.duckdb') }}"
      # dbt prepares one model while DuckDB runs another.
      threads: "{{ env_var('UPLIFT_MODELS_AT_ONCE', '2') | as_number }}"
      # v1.0.0 is the format that BI tools with an older DuckDB can open. Without UPLIFT_THREADS,
      # DuckDB counts the machine's or the container's cores itself. The memory limit is a share of
      # theirs, since the learners need the rest. A scratch database need not survive a power cut.
      config_options: >-
        {{ dict(
             autoinstall_known_extensions=false,
             storage_compatibility_version='v1.0.0',
             memory_limit=env_var('UPLIFT_MEMORY_LIMIT', '60%'),
             fsync_mode='NONE' if env_var('UPLIFT_SCRATCH', '') else 'STANDARD',
             **({'threads': env_var('UPLIFT_THREADS')} if env_var('UPLIFT_THREADS', '') else {})
        ) | as_native }}
      settings:
        enable_progress_bar: false
        TimeZone: UTC
    spark:
      type: spark
      method: session
      host: localhost
      schema: "{{ env_var('UPLIFT_SCHEMA', 'uplift') }}"
      threads: 1
