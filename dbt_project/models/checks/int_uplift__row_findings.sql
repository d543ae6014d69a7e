{{ config(materialized='view') }}

select check_name, subject, message from {{ ref('uplift', 'int_uplift__where_findings') }}
union all
select check_name, subject, message from {{ ref('uplift', 'int_uplift__blank_findings') }}
union all
select check_name, subject, message from {{ ref('uplift', 'int_uplift__repeat_findings') }}
