{#- What the models expect of the outcome that the incentive is paid on. The uplift that a unit is chosen
    for is also paid for. -#}
{% macro paid_outcome(untreated, uplift_, treated) -%}
    greatest(coalesce({{ untreated }} + {{ uplift_ }}, {{ treated }}), 0)
{%- endmacro %}


{#- A budget buys in order of value per cost. Each grade, from -200 to 200, is about 4% more of that.
    `suffix` ends each column's name. -#}
{% macro grade(suffix='') -%}
    {%- set value = 'worth' ~ suffix ~ ' * uplift' ~ suffix -%}
    case when incentive{{ suffix }} > 0 then cast(sign({{ value }}) * least(200, round(
        25 * ln(1 + abs({{ value }}) / (contact_cost{{ suffix }} + incentive{{ suffix }} * paid_outcome{{ suffix }} + 1e-12))
    )) as int) end
{%- endmacro %}


{#- A model that was stored without corrections keeps the costs that it was valued with, by `treated`. -#}
{% macro expected_cost(correction, treated, suffix='') -%}
    contact_cost{{ suffix }} + incentive{{ suffix }}
    * greatest(coalesce(paid_outcome{{ suffix }} + {{ correction }}, {{ treated }}, paid_outcome{{ suffix }}), 0)
{%- endmacro %}


{#- A unit's predicted group, from its uplift, its untreated outcome and int_uplift__terms. -#}
{% macro quadrant(uplift_) -%}
    case
        when margin is null then null
        when goal_sign * {{ uplift_ }} > margin then 'persuadable'
        when goal_sign * {{ uplift_ }} < -margin then 'sleeping_dog'
        when goal_sign * (mu_control - typical) > 0 then 'sure_thing'
        else 'lost_cause'
    end
{%- endmacro %}


{#- What treating one unit takes from the `allowance`, which a list may not pass. With audience.max_size, a unit
    takes at least its share of the allowance, so that one limit keeps to both. -#}
{% macro burden(study, cost) -%}
    {%- if not study.audience.max_size -%}
        {{ cost }}
    {%- elif study.money.budget is number -%}
        greatest({{ cost }}, {{ uplift.number(study.money.budget / study.audience.max_size) }})
    {%- else -%}
        1e0
    {%- endif -%}
{%- endmacro %}


{% macro allowance(study) -%}
    {{ uplift.number(study.money.budget if study.money.budget is number else study.audience.max_size) }}
{%- endmacro %}
