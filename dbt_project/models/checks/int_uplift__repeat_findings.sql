{% set study = uplift.study() %}
{% set arms_are_by_chance = study.design == 'randomized' and 'balance' not in study.checks.allow
    and not (study.weight and study.treatment.assignment_probability) %}

with

-- Rows that match by coincidence fall into different arms as often as chance says. Copies never do.
evidence as (
    select
        *,
        1 - n_mixing_arms / expected_mixing_arms as copied_share,
        -- Chernoff's bound: so few sets mix the arms with a probability under exp(-surprise).
        n_mixing_arms * ln(greatest(n_mixing_arms, 1) / expected_mixing_arms)
        + (n_sets - n_mixing_arms) * ln(greatest(n_sets - n_mixing_arms, 1) / greatest(n_sets - expected_mixing_arms, 1e-9))
            as surprise
    from {{ ref('uplift', 'int_uplift__lookalikes') }}
    where expected_mixing_arms > 0
),

copied as (
    select way_id, first_line, last_line
    from evidence
    where
        surprise > 12
        and copied_share * (n_in_sets - n_sets) > 0.02 * n_sampled
        and case
            when matched_on = 'outcomes only' then false
            when matched_on != 'outcomes' and {{ 'true' if arms_are_by_chance else 'false' }}
                then copied_share > 0.8 or (copied_share > 0.5 and n_mixing_rest <= 0.7 * expected_mixing_rest + 1)
            -- Here rows may share an arm because they are alike. They must also agree in their other
            -- columns, where those vary, or else make up most of the study.
            else copied_share > 0.9 and (
                (expected_mixing_rest > 10 and n_mixing_rest < 0.2 * expected_mixing_rest)
                or (matched_on = 'all features' and n_in_sets > 0.5 * n_sampled)
            )
        end

    union all

    -- By chance, 20 counts are all even once in a million times.
    select way_id, first_line, last_line
    from {{ ref('uplift', 'int_uplift__lookalikes') }}
    where is_multiplied and n_cells >= 20
)

select 'repeated_rows' as check_name, 'rows' as subject, printf(
    {{ uplift.literal('Rows are repeated, exactly or nearly, more often than chance can explain, as happens after a join. '
        ~ 'Rows %d and %d are one pair to look at. Counting copies makes noise look like a finding. Remove the duplicates; '
        ~ 'or, if they are real rows of one customer, household or store, set cluster to the column that names it.'
        ~ ('' if study.unit_id else ' If the source has a customer id, set unit_id to see which ids repeat.')) }},
    max_by(first_line, way_id), max_by(last_line, way_id)
) as message
from copied
having count(*) > 0
