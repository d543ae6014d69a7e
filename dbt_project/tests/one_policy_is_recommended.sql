select count(*) as n
from {{ ref('uplift', 'uplift__policies') }}
where is_recommended
having count(*) != 1
