select
    {{ uplift.ranking_keys() | join(', ') }}
    {% for decile in range(1, 10) %}
        , coalesce(min(lowest) filter (where decile <= {{ decile }}), 1e308) as cut_{{ decile }}
    {% endfor %}
from {{ ref('uplift', 'int_uplift__cells') }}
group by all
