{#- CTEs that follow `bids` and end with `listed`: each unit's best_id and send_id, its status, the chance
    that it had of what it is sent, and what its best arm is expected to earn and cost.

    A budget is shared out exactly among these units or, given a `cut_off`, unit by unit. -#}
{% macro send_list(study, cut_off=none) %}
    {%- set arms = uplift.arm_ids() -%}
    {%- set hold, explore = uplift.number(study.audience.control_share), uplift.number(study.audience.explore_share) -%}
    {%- if not study.money.is_limited %}
    won as (
        select *, {{ uplift.top_arm('bid_#', arms) }} as winner from bids
    ),

    chosen as (
        select *, {{ uplift.each_arm('case when winner = # then 1e0 else 0 end as chance_#', arms) }} from won
    ),
    {%- elif cut_off %}
    {%- set share = uplift.number(cut_off.share_at_price) %}
    -- Those who bid exactly the cut-off draw lots.
    won as (
        select
            *
            {%- for name, sign in {'if_lucky': '-', 'if_not': '+'}.items() %},
            {%- set net = 'bid_# - price_# * (%s %s 1e-9)' % (uplift.number(cut_off.price), sign) %}
            {{ uplift.top_arm('case when %s >= 0 then %s end' % (net, net), arms) }} as {{ name }}
            {%- endfor %}
        from bids
    ),

    chosen as (
        select
            *,
            case when pick < {{ share }} then if_lucky else if_not end as winner,
            {{ uplift.each_arm(
                'case when if_lucky = # then %s else 0 end + case when if_not = # then 1 - %s else 0 end as chance_#'
                % (share, share), arms
            ) }}
        from won
    ),
    {%- else %}
    candidates as (
        {{ uplift.candidates(study) }}
    ),

    won as (
        select
            decision_id as winning_id,
            max(arm_id) filter (where is_chosen) as winner,
            {{ uplift.each_arm('max(chance) filter (where arm_id = #) as chance_#', arms) }}
        from (
            {{ uplift.allocate('candidates', '(select ' ~ uplift.uniform("'spin:' || salt") ~ ' from recommended)') }}
        ) as allocated
        group by decision_id
    ),

    chosen as (
        select * from bids left join won on decision_id = winning_id
    ),
    {%- endif %}

    decided as (
        select
            *,
            case when {{ uplift.of_arm('winner', 'may_get_#', arms) }} then winner end as best_id,
            explored_arm <= {{ arms | length }} and ({{ uplift.each_arm('may_get_#', arms, ' or ') }}) as is_explored,
            {%- for arm in arms %}
            case
                when may_get_{{ arm }}
                    then {{ explore }} / {{ arms | length + 1 }} + (1 - {{ explore }}) * (1 - {{ hold }}) * coalesce(chance_{{ arm }}, 0)
                else 0
            end as chance_sent_{{ arm }}{{ ',' if not loop.last }}
            {%- endfor %}
        from chosen
    ),

    -- A draw of an arm that a unit may not get leaves it with the control.
    sent as (
        select
            *,
            case
                when is_explored then {{ uplift.of_arm('explored_arm', 'case when may_get_# then # end', arms) }}
                when best_id is null then null
                when {{ uplift.uniform("'hold:' || draw_key") }} >= {{ hold }} then best_id
            end as send_id,
            coalesce(best_id, {{ uplift.top_arm('gain_#', arms) }}) as shown_id
        from decided
    ),

    listed as (
        select
            *,
            case
                when is_explored then 'explored'
                when send_id > 0 then 'send'
                when best_id > 0 then 'held_back'
                when exclusion is not null then exclusion
                -- Every arm that the policy gives is closed to the unit.
                when not coalesce({{ uplift.of_arm('fixed_arm', 'may_get_#', arms) }}, {{ uplift.each_arm('may_get_#', arms, ' or ') }})
                    then 'outside_study'
                else 'not_chosen'
            end as status,
            coalesce({{ uplift.of_arm('send_id', 'chance_sent_#', arms) }}, 1 - {{ uplift.each_arm('chance_sent_#', arms, ' - ') }})
                as assignment_probability,
            coalesce(weight * {{ uplift.of_arm('best_id', 'gain_#', arms) }}, 0) as expected_profit,
            coalesce(weight * {{ uplift.of_arm('best_id', 'cost_#', arms) }}, 0) as expected_cost
        from sent
    )
{% endmacro %}
