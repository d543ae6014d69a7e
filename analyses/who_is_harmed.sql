-- Whom does the treatment harm? Segments where the harm is beyond chance, and the predicted
-- sleeping dogs with what the test set measured for them.
select
    outcome,
    arm,
    feature || ': ' || level as who,
    uplift,
    ci_lower,
    ci_upper
from {{ ref('uplift', 'uplift__segments') }}
where direction = 'negative'

union all

select
    outcome,
    arm,
    'predicted sleeping dogs' as who,
    uplift,
    ci_lower,
    ci_upper
from {{ ref('uplift', 'uplift__quadrants') }}
where quadrant = 'sleeping_dog'
