{% set study = uplift.study() %}

with

{{ uplift.bids(
    ref('uplift', 'int_uplift__list_offers'),
    dict(study, money=dict(study.money, is_limited=true)),
    uplift.audience_salt(study),
    ref('uplift', 'int_uplift__list_harm_price'),
) }},

candidates as (
    select * from ({{ uplift.candidates(study) }}) as every_bid
    where {{ 'true' if study.money.is_limited else 'false' }}
),

{{ uplift.budget_steps('candidates') }}  -- noqa: PRS

select
    -- With nothing within reach, no bid is high enough.
    coalesce(min(last_price), 1e100) as price,
    coalesce(
        (min(budget) - coalesce(sum(extra) filter (where price > last_price), 0))
        / nullif(sum(extra) filter (where price = last_price), 0),
        0
    ) as share_at_price
from within_reach
