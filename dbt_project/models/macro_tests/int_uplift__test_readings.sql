{{ config(materialized='ephemeral') }}
{% set study = {'source': {'null_values': ['Unknown']}} %}

select
    cell,
    {{ uplift.plain_number('cell') }} as plain_number,
    {{ uplift.number_value('cell', '.') }} as with_point,
    {{ uplift.number_value('cell', ',') }} as with_comma,
    cast({{ uplift.date_value('cell', ['ymd', 'day_name', 'name_day', 'dmy']) }} as string) as day_first,
    cast({{ uplift.date_value('cell', ['ymd', 'day_name', 'name_day', 'mdy']) }} as string) as month_first,
    {{ uplift.is_missing('cell', study, 'number') }} as is_missing_number,
    {{ uplift.is_missing('cell', study, 'name') }} as is_missing_name,
    {{ uplift.is_missing('cell', study, 'label') }} as is_missing_label,
    {{ uplift.truth_value('cell') }} as truth,
    {{ uplift.label_key('cell') }} as label_key,
    {{ uplift.meaning_key('cell') }} as meaning_key
from {{ ref('uplift', 'int_uplift__test_cells') }}
