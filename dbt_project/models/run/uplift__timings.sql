-- dbt does not know its own timings while it runs; `uplift run` adds the rows as it publishes.
{{ uplift.constants({'study': 'string', 'run_id': 'string', 'step': 'string', 'model': 'string', 'seconds': 'double'}, []) }}
