models:
  - name: uplift__policies
    description: One row per policy, valued on the test set and scaled to the study's size.
    data_tests:
      - uplift.unique_key: {name: uplift_policies_key, arguments: {key: [policy]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: policy, description: "{{ doc('uplift_policy') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - name: share_treated
        description: Share of units treated. A budget may limit a blanket policy to a random share.
      - {name: incremental_outcome, description: "{{ doc('uplift_incremental_outcome') }}"}
      - name: incremental_se
        description: Standard error of incremental_outcome.
      - name: incremental_ci_lower
        description: Lower end of the 95% interval of incremental_outcome.
      - name: incremental_ci_upper
        description: Upper end of the 95% interval of incremental_outcome.
      - name: planned_cost
        description: The predicted cost, which the budget limits.
      - {name: cost, description: "{{ doc('uplift_cost') }}"}
      - {name: profit, description: "{{ doc('uplift_profit') }}"}
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: roi
        description: profit over cost.
      - {name: incremental_outcome_per_unit, description: "{{ doc('uplift_incremental_outcome_per_unit') }}"}
      - {name: cost_per_unit, description: "{{ doc('uplift_cost_per_unit') }}"}
      - {name: profit_per_unit, description: "{{ doc('uplift_profit_per_unit') }}"}
      - name: targeted_lead
        description: The targeted policy's profit less this one's, paired.
      - name: lead_se
        description: Standard error of targeted_lead.
      - name: lead_ci_lower
        description: Lower end of the 95% interval of targeted_lead.
      - name: lead_ci_upper
        description: Upper end of the 95% interval of targeted_lead.
      - name: profit_all_rows
        description: A blanket policy's profit, measured on all rows.
      - name: all_rows_se
        description: Standard error of profit_all_rows.
      - name: all_rows_ci_lower
        description: Lower end of the 95% interval of profit_all_rows.
      - name: all_rows_ci_upper
        description: Upper end of the 95% interval of profit_all_rows.
      - name: is_recommended
        description: True for the one policy that the send list follows.
      - name: expected_profit
        description: The best estimate of the policy's profit, which allows for its having been chosen.
      - name: certainty
        description: For the recommended policy, clear, or undecided if the data cannot tell whether treating pays.
      - name: rows_needed
        description: If undecided, about how many rows a study would need to tell; at most 10,000 times this one's.
      - name: population
        description: "The study's size, to which totals are scaled: its units, or the sum of their weights."

  - name: uplift__policy_effects
    description: One row per policy, outcome and group, on the test set.
    data_tests:
      - uplift.unique_key: {name: uplift_policy_effects_key, arguments: {key: [policy, outcome, unit_group]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: policy, description: "{{ doc('uplift_policy') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - name: unit_group
        description: "selected, or rest: those left out, had they got their best arm."
      - name: n
        description: Units, each counted by its weight.
      - name: uplift
        description: Mean doubly robust score.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__profit_curve
    description: One row per whole percent of the test set, in the targeted policy's order, scaled to the study's size.
    data_tests:
      - uplift.unique_key: {name: uplift_profit_curve_key, arguments: {key: [share]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: share
        description: The share treated, each unit with its best arm. Excluded units come last, and add nothing.
      - {name: incremental_outcome, description: "{{ doc('uplift_incremental_outcome') }}"}
      - {name: cost, description: "{{ doc('uplift_cost') }}"}
      - {name: profit, description: "{{ doc('uplift_profit') }}"}
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - {name: incremental_outcome_per_unit, description: "{{ doc('uplift_incremental_outcome_per_unit') }}"}
      - {name: cost_per_unit, description: "{{ doc('uplift_cost_per_unit') }}"}
      - {name: profit_per_unit, description: "{{ doc('uplift_profit_per_unit') }}"}

  - name: int_uplift__baseline_picks
    description: One row per baseline and test decision that it would treat, at the targeted policy's volume.

  - name: int_uplift__choices
    description: >-
      One row per decision that has an open option: its arm under the targeted policy, whether it is treated,
      and its place in that policy's order. A decision is a unit, or a cluster that was assigned whole.

  - name: int_uplift__cluster_design
    description: "One row: whether the study has clusters, and gave all the units of each the same arm."

  - name: int_uplift__incentive_corrections
    description: >-
      One row per arm with an incentive and grade of value per cost: what to add to the predicted outcome that
      the incentive is paid on.

  - name: int_uplift__listings
    description: >-
      One row per unit, outcome and treated arm with the final model's score, out of fold, as step 0; and another for each test row,
      with the score of the model that is judged on it.

  - name: int_uplift__policy_estimates
    description: "One row per policy that may be recommended: its expected profit per unit, and the targeted policy's lead."

  - name: int_uplift__options
    description: >-
      One row per listing of a unit and treated arm: what treating it is expected to gain and cost, and what the doubly
      robust scores say that it did.

  - name: int_uplift__policy_mixes
    description: >-
      One row per policy, split and treated arm. `mix` is the share of a policy's units that get the arm.
      `policy_kind` is targeted, rules, blanket, random or baseline; `policy_id` tells policies apart and orders
      them.

  - name: int_uplift__policy_rows
    description: >-
      One row per policy, unit and treated arm. `selected` is the chance that the policy gives the unit this
      arm, and `rest` the chance that it leaves the unit out when this arm would have been next.
      Both are 0 for an excluded unit.

  - name: int_uplift__policy_values
    description: >-
      One row per policy on the test rows, and one on all rows (not is_test): its value per unit. Errors come from pools of
      blocks, and differences from the targeted policy are paired by pool.

  - name: int_uplift__recommendation
    description: >-
      One row: the policy with the best expected profit, and what a send list needs to follow it.

  - name: int_uplift__terms
    description: "One row per outcome and treated arm: its prices, and the cut-offs between its quadrants."

  - name: uplift__rules
    description: >-
      One row per rule of the policy tree, valued on rows that it was not drawn up on and scaled to the study's
      size.
    data_tests:
      - uplift.unique_key: {name: uplift_rules_key, arguments: {key: [rule_id]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: rule_id
        description: Numbers the rules. A unit meets one at most.
      - name: rule
        description: A SQL predicate on the columns of uplift__units.
      - name: description
        description: The rule and its arm, in words.
      - name: arm
        description: The arm that the rule gives, which may be the control.
      - name: share
        description: The share of units that meet the rule.
      - name: n
        description: How many units that is.
      - {name: profit, description: "{{ doc('uplift_profit') }}"}
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: model_profit
        description: What the model's list earns among the same units, on the same rows.

  - name: int_uplift__rule_examples
    description: >-
      One row per unit that rules are drawn up on: its encoded features, and each arm's measured profit and expected
      cost.

  - name: int_uplift__rule_tree
    description: >-
      One row per rule: its arm, and its condition as SQL on the user's columns, as SQL on the encoded ones, and in
      words.

  - name: int_uplift__rule_members
    description: >-
      One row per test unit of the last step: its rule and that rule's arm, and how many test units it stands for.

  - name: uplift__guardrails
    description: One row per policy and guardrail.
    data_tests:
      - uplift.unique_key: {name: uplift_guardrails_key, arguments: {key: [policy, outcome]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: policy, description: "{{ doc('uplift_policy') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - name: guardrail
        description: The most harm allowed for each treated unit.
      - {name: harm, description: "{{ doc('uplift_harm') }}"}
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: status
        description: within; at_risk, if the estimate is within the guardrail by too little to be sure; or exceeded.
      - name: is_recommended
        description: True for the one policy that the send list follows.

  - name: uplift__side_effects
    description: "One row per outcome that the decision does not rest on: what the recommended policy does to it."
    data_tests:
      - uplift.unique_key: {name: uplift_side_effects_key, arguments: {key: [outcome]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: policy, description: "{{ doc('uplift_policy') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: harm, description: "{{ doc('uplift_harm') }}"}
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: is_clear
        description: Whether the harm is above 0 beyond chance, after Holm's correction.

  - name: int_uplift__side_scores
    description: >-
      One row per listing of a unit, treated arm, and outcome other than the decision's: its predicted and measured
      harm.

  - name: int_uplift__guarded_options
    description: "One row per decision and open arm, if the study has guardrails: its gain, cost and harms, out of fold."

  - name: int_uplift__harm_price
    description: >-
      One row: the price of excess harm at which the study's rows keep to the guardrails, and the predicted harm
      that each then allows.

  - name: int_uplift__harms
    description: >-
      One row per policy and outcome other than the decision's: its harm for each treated unit, against any
      guardrail.
