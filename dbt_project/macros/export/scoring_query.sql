{#- The query that `uplift sql` translates. It makes a send list with the macros that `uplift score` uses.
    Each uplift_formula('name') stands for a formula of the deployed model, which Python fills in. -#}
{% macro scoring_query(study) %}
    {%- set arms, ranges = uplift.arm_ids(), uplift.stored_ranges(study) -%}
    {%- set main, paid = study.money.outcome_id, study.money.incentive_outcome_id -%}
    {%- set has_levels = uplift.fetch(ref('uplift', 'int_uplift__features'), 'kind', "where kind = 'category'") -%}
    {%- set cut_off = uplift.fetch(ref('uplift', 'int_uplift__cut_off'), uplift.as_strings(['price', 'share_at_price'])) | first -%}
    {%- set formulas = [] -%}
    {%- for arm in arms -%}
        {%- do formulas.append('effect_%d_%d' % (main, arm)) -%}
        {%- do formulas.extend(['effect_%d_%d' % (paid, arm), 'treated_%d_%d' % (paid, arm), 'untreated_%d' % paid]) if paid is number -%}
        {%- for guardrail in study.guardrails %}{% do formulas.append('effect_%d_%d' % (guardrail.outcome_id, arm)) %}{% endfor -%}
        {%- do formulas.append('odds_%d' % arm) if study.design == 'observational' -%}
    {%- endfor -%}
    with

    {{ uplift.exported_units(study) }},

    limits as ({{ uplift.limits('units', ranges) }}),
    {%- if has_levels %}

    {{ uplift.exported_spellings(ranges) }},
    {%- endif %}

    encoded as ({{ uplift.encode('units', 'spellings', ['level_key', 'is_new_kind']) }}),

    predicted as (
        select
            row_id,
            unit_id,
            cluster,
            1 as weight,
            coalesce(unit_value, 0) as unit_value,
            {{ uplift.new_exclusions(ranges, 'cannot_be_scored') }},
            {{ uplift.by_rule('arm_id') if study.policy == 'rules' else '0' }} as rule_arm
            {%- for name in formulas | unique %},
            uplift_formula('{{ name }}') as {{ name }}
            {%- endfor %}
        from encoded
        cross join limits
    ),

    terms as ({{ uplift.inlined(ref('uplift', 'int_uplift__terms'), {
        'outcome_id': 'int', 'arm_id': 'int', 'goal_sign': 'int', 'contact_cost': 'double', 'incentive': 'double',
        'value_factor': 'double', 'average_uplift': 'double', 'is_eligible': 'boolean',
    }) }}),
    {%- if study.guardrails %}

    harm_prices as ({{ uplift.inlined(ref('uplift', 'int_uplift__list_harm_price'), {'harm_price': 'double'}) }}),
    {%- endif %}
    {%- if paid is number %}

    corrections as ({{ uplift.inlined(
        ref('uplift', 'int_uplift__incentive_corrections'), {'arm_id': 'int', 'grade': 'int', 'correction': 'double'}
    ) }}),
    {%- endif %}

    policy as ({{ uplift.inlined(
        ref('uplift', 'int_uplift__recommendation'), {'policy': 'string', 'arm_id': 'int', 'clusters_are_whole': 'boolean'}
    ) }}),

    {{ uplift.offers('predicted', study, trims=true, terms='terms', corrections='corrections') }},

    {{ uplift.bids('offers', study, study.export.salt, 'harm_prices', policy='policy') }},

    {{ uplift.send_list(study, cut_off) }}

    select
        unit_id,
        {%- for arm in uplift.fetch(ref('uplift', 'int_uplift__arms'), 'arm_id, arm', 'where arm_id > 0 order by arm_id') %}
        uplift_{{ arm.arm_id }} as {{ uplift.quote('uplift_' ~ arm.arm) }},
        {%- endfor %}
        {{ uplift.arm_label('best_id') }} as best_arm,
        expected_profit,
        expected_cost,
        {{ uplift.arm_label('send_id') }} as send_arm,
        status,
        assignment_probability,
        salt
    from listed
{% endmacro %}
