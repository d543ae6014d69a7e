unit_tests:
  - name: naive_uplift_is_treated_less_control_for_each_arm
    description: Unequal arms and weights, a second treated arm, and a missing outcome that counts nowhere.
    model: uplift__naive
    given:
      - input: ref('uplift', 'int_uplift__comparisons')
        rows:
          - {outcome_id: 0, arm_id: 1, arm: mail}
          - {outcome_id: 0, arm_id: 2, arm: call}
      - input: ref('uplift', 'int_uplift__outcome_totals')
        rows: []
      - input: ref('uplift', 'int_uplift__outcome_rows')
        rows:
          - {outcome_id: 0, given_arm: 0, weight: 1, y: 1}
          - {outcome_id: 0, given_arm: 1, weight: 1, y: 2}
          - {outcome_id: 0, given_arm: 1, weight: 3, y: 6}
          - {outcome_id: 0, given_arm: 1, weight: 1, y: null}
          - {outcome_id: 0, given_arm: 2, weight: 1, y: 0}
    expect:
      rows:
        - {arm: mail, n_treated: 2, n_control: 1, uplift: 4}
        - {arm: call, n_treated: 1, n_control: 1, uplift: -1}

  - name: the_naive_difference_splits_into_effect_and_biases
    description: The heart-attack example of Simpson's paradox, scaled by 240.
    model: uplift__bias
    given:
      - input: ref('uplift', 'int_uplift__comparisons')
        rows:
          - {outcome: attack, arm: drug}
      - input: ref('uplift', 'uplift__effects')
        rows:
          - {outcome: attack, arm: drug, estimand: ate, method: naive, is_headline: false, estimate: -8}
          - {outcome: attack, arm: drug, estimand: ate, method: aipw, is_headline: true, estimate: 15}
          - {outcome: attack, arm: drug, estimand: att, method: aipw, is_headline: true, estimate: 12}
          - {outcome: attack, arm: drug, estimand: atc, method: aipw, is_headline: true, estimate: 18}
    expect:
      rows:
        - {naive: -8, ate: 15, selection_bias: -20, selection_bias_treated: -26, heterogeneity_bias: -3}
