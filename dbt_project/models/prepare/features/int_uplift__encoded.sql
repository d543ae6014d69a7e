{{ config(materialized='view') }}

{{ uplift.encode(ref('uplift', 'int_uplift__units'), ref('uplift', 'int_uplift__spellings')) }}
