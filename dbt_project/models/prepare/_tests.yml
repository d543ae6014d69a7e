unit_tests:
  - name: naive_uplift_is_treated_less_control_for_each_arm
    description: Unequal arms, a second treated arm, and a missing outcome that counts nowhere.
    model: uplift__naive
    given:
      - input: ref('uplift', 'int_uplift__comparisons')
        rows:
          - {outcome_id: 0, arm_id: 1, arm: mail}
          - {outcome_id: 0, arm_id: 2, arm: call}
      - input: ref('uplift', 'int_uplift__outcome_rows')
        rows:
          - {outcome_id: 0, given_arm: 0, y: 1}
          - {outcome_id: 0, given_arm: 1, y: 2}
          - {outcome_id: 0, given_arm: 1, y: 6}
          - {outcome_id: 0, given_arm: 1, y: null}
          - {outcome_id: 0, given_arm: 2, y: 0}
    expect:
      rows:
        - {arm: mail, n_treated: 2, n_control: 1, uplift: 3}
        - {arm: call, n_treated: 1, n_control: 1, uplift: -1}
