{#- The most by which an option is expected to pass one of the study's guardrails, as a multiple of it; below 0
    if it keeps to all. In `uplift_`, @ stands for the guarded outcome's id. -#}
{% macro excess_harm(study, uplift_) -%}
    {{ 'greatest' if study.guardrails | length > 1 }}(
    {%- for guardrail in study.guardrails -%}
        ({{ guardrail.harm_sign }} * {{ uplift_ | replace('@', guardrail.outcome_id) }} - {{ uplift.number(guardrail.most) }})
        / {{ uplift.number(guardrail.scale) }}{{ ', ' if not loop.last }}
    {%- else %}0e0{% endfor -%}
    )
{%- endmacro %}


{#- A gain, less the harm_price of its excess harm. A NULL price means that nobody can be treated safely.
    The price varies a little by a `draw`, so that units which are alike can be shared between two arms. -#}
{% macro merit(gain, excess, draw) -%}
    ({{ gain }} - harm_price * (0.9e0 + 0.2e0 * {{ draw }}) * {{ excess }})
{%- endmacro %}


{#- The draw for a list's units, which is the same every week. -#}
{% macro mixing_draw() -%}
    {{ uplift.uniform("coalesce('mix:cluster:' || case when clusters_are_whole then cluster end, 'mix:unit:' || unit_id)") }}
{%- endmacro %}


{#- By how many standard errors a policy's harm has to be under a guardrail: about 1 study in 25 then errs. -#}
{% macro safety_margin() %}{{ return('1.8e0') }}{% endmacro %}


{#- The open options of a list's `offers`, as the step upliftdb.steps.guardrails reads them; none unless `is_needed`. -#}
{% macro guarded_offers(offers, study, is_needed) %}
    {%- set arms = uplift.arm_ids() -%}
    {%- set stored = [ref('uplift', 'int_uplift__recommendation'), ref('uplift', 'int_uplift__harm_price')] -%}
    {%- if not (study.guardrails and is_needed) %}
    select 0 as decision_id where false
    {%- else %}
    {%- set columns = {'arm_id': arms} %}
    {%- for name in ['is_open', 'gain', 'cost', 'excess'] %}
        {%- do columns.update({name: uplift.each_arm(name ~ '_#', arms).split(', ')}) %}
    {%- endfor %}
    {%- for guardrail in study.guardrails %}
        {%- set name = 'guarded_%d' % guardrail.outcome_id %}
        {%- do columns.update({name: uplift.each_arm(name ~ '_#', arms).split(', ')}) %}
    {%- endfor %}
    with

    keyed as (
        select offers.*, {{ uplift.mixing_draw() }} as draw, least(1, 3e5 / (select count(*) from {{ offers }})) as share_sampled
        from {{ offers }} as offers
        cross join {{ stored[0] }}
        where policy = 'targeted'
    ),

    stacked as (
        select draw, weight, share_sampled, {{ uplift.stack('position', columns) }}
        from keyed
        where draw * 1e6 % 1 < share_sampled
    )

    select
        cast(draw * 1e15 as bigint) as decision_id,
        draw,
        arm_id,
        sum(weight) as weight,
        sum(weight * gain) as gain,
        sum(weight * {{ uplift.burden(study, 'cost') }}) as cost,
        sum(weight * excess) as excess,
        {%- for guardrail in study.guardrails %}
        {%- set at = guardrail.outcome_id %}
        {{ guardrail.harm_sign }} * sum(weight * guarded_{{ at }}) as predicted_{{ at }},
        min(allowed_{{ at }}) as allowed_{{ at }},
        {%- endfor %}
        {{ uplift.allowance(study) }} * min(share_sampled) as budget
    from stacked
    cross join {{ stored[1] }}
    where is_open
    group by draw, arm_id
    {%- endif %}
{% endmacro %}
