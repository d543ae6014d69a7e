models:
  - name: uplift__answers
    description: One row per question that the report answers, with the answer as a code.
    data_tests:
      - uplift.unique_key: {name: uplift_answers_key, arguments: {key: [question]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: question
        description: did_it_work, problems_found, does_targeting_help or what_to_do.
      - name: answer
        description: >-
          For did_it_work: yes, in_part, no_clear_effect, mixed, did_harm or cannot_say. For problems_found:
          none_found, warnings or not_randomised. For does_targeting_help: yes, other_outcomes_only, no_evidence or
          not_tested. For what_to_do: follow_model, follow_rules, treat_all, treat_none or no_recommendation.
      - name: reason
        description: "Why nobody should be treated: guardrail, costs_too_much, does_harm or no_gain."
      - name: outcome
        description: The outcome that the decision rests on.
      - name: policy
        description: For what_to_do, the recommended policy, as uplift__policy_worth names it.
      - name: certainty
        description: For what_to_do, clear, or undecided if the data cannot tell whether treating pays.
      - name: share
        description: For what_to_do, the share of units to treat.
      - name: profit
        description: For what_to_do, the expected profit. Without prices, it is the gain in the outcome.
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__headlines
    description: "One row per outcome and arm: the one effect to quote."
    data_tests:
      - uplift.unique_key: {name: uplift_headlines_key, arguments: {key: [outcome, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: estimand
        description: >-
          ate (the effect on everyone), unless the data supports only att (on the treated) or atc (on the controls).
      - name: finding
        description: >-
          better, worse, unclear or unknown; borderline if the interval misses 0, but by no more than chance gives
          among this many rows.
      - name: goal
        description: "increase or decrease: which way is good."
      - name: is_binary
        description: Whether the outcome is yes or no, so that its means are shares.
      - name: mean_untreated
        description: The estimated mean outcome without treatment.
      - name: mean_treated
        description: The same with treatment.
      - name: estimate
        description: "The effect: mean_treated less mean_untreated."
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: relative_lift
        description: "The effect as a share of mean_untreated: 0.23 is +23%."

  - name: uplift__policy_worth
    description: "One row per policy: the one figure of its worth to quote."
    data_tests:
      - uplift.unique_key: {name: uplift_policy_worth_key, arguments: {key: [policy]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: policy
        description: As in uplift__policies.
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - name: is_recommended
        description: True for the one policy that the send list follows.
      - name: share
        description: The share of units treated.
      - name: n
        description: How many units that is, in a population of the study's size.
      - name: cost
        description: The expected cost.
      - name: profit
        description: The expected profit. Without prices, it is the gain in the outcome.
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__list_sizes
    description: One row per tenth of the units that could be treated, and one for the recommended size.
    data_tests:
      - uplift.unique_key: {name: uplift_list_sizes_key, arguments: {key: [share]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: share
        description: The share of units treated.
      - name: n
        description: How many units that is, in a population of the study's size.
      - name: picked_by
        description: model, for those whom the model ranks first; or random, for a random part of a blanket policy's list.
      - name: cost
        description: The expected cost.
      - name: profit
        description: The expected profit. Without prices, it is the gain in the outcome.
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: is_recommended
        description: True for the size of the send list.
