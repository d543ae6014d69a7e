-- A failed check stops `dbt build` and fails `dbt test`; its message has the fix.
select * from {{ ref('uplift', 'uplift__checks') }}
where status = 'fail'
