{% set rankers = [] %}
{% for ranker in uplift.study().rankers %}{% do rankers.append([loop.index0, ranker.name, ranker.is_uplift]) %}{% endfor %}

select
    comparisons.*,
    rankers.*,
    -- A baseline's high score means "treat first", whatever the goal.
    case when is_uplift then goal_sign else 1 end as direction
from {{ ref('uplift', 'int_uplift__comparisons') }} as comparisons
cross join (
    {{ uplift.constants({'learner_id': 'int', 'learner': 'string', 'is_uplift': 'boolean'}, rankers) }}
) as rankers
