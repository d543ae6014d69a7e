unit_tests:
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
