uplift:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('UPLIFT_DATABASE', 'uplift.duckdb') }}"
      # DuckDB and the learners use every core on one model at a time.
      threads: 1
      # v1.0.0 is the format that BI tools with an older DuckDB can open. Without UPLIFT_THREADS,
      # DuckDB counts the machine's or the container's cores itself.
      config_options: >-
        {{ dict(
             autoinstall_known_extensions=false,
             storage_compatibility_version='v1.0.0',
             **({'threads': env_var('UPLIFT_THREADS')} if env_var('UPLIFT_THREADS', '') else {})
        ) | as_native }}
      settings:
        # A share of the machine's or the container's memory. The learners need the rest.
        memory_limit: "{{ env_var('UPLIFT_MEMORY_LIMIT', '60%') }}"
        enable_progress_bar: false
        TimeZone: UTC
        # A scratch database need not survive a power cut.
        fsync_mode: "{{ 'NONE' if env_var('UPLIFT_SCRATCH', '') else 'STANDARD' }}"
    spark:
      type: spark
      method: session
      host: localhost
      schema: "{{ env_var('UPLIFT_SCHEMA', 'uplift') }}"
      threads: 1
