{{ config(materialized='ephemeral') }}

select cast(null as string) as cell
where false
