models:
  - name: uplift__segments
    description: One row per outcome, arm, feature and level or band, on all rows.
    data_tests:
      - uplift.unique_key: {name: uplift_segments_key, arguments: {key: [outcome, arm, feature, level_order]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: feature, description: "{{ doc('uplift_feature') }}"}
      - name: level
        description: The level, value or range.
      - name: level_order
        description: Sorts the levels of a feature.
      - {name: n_treated, description: "{{ doc('uplift_n_treated') }}"}
      - {name: n_control, description: "{{ doc('uplift_n_control') }}"}
      - name: uplift
        description: Treated mean less control mean; weighted and adjusted in an observational study.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: adjusted_p_value
        description: Two-sided, times the number of this outcome and arm's segments; NULL under 20 units an arm.
      - name: direction
        description: positive (toward the goal), negative or unclear.

  - name: uplift__simpson
    description: "One row per outcome, arm and feature: whether the difference reverses within that feature."
    data_tests:
      - uplift.unique_key: {name: uplift_simpson_key, arguments: {key: [outcome, arm, feature]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: feature, description: "{{ doc('uplift_feature') }}"}
      - name: crude
        description: The plain difference in means.
      - name: adjusted
        description: The size-weighted mean of the differences within the feature's levels or bands.
      - name: is_reversed
        description: Whether their signs are opposite.
      - name: is_flagged
        description: Reversed, and the crude interval excludes 0.

  - name: uplift__tree_nodes
    description: One row per outcome, node of the tree learner, and arm.
    data_tests:
      - uplift.unique_key: {name: uplift_tree_nodes_key, arguments: {key: [outcome, node_id, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: node_id
        description: The node; 0 is the root.
      - name: parent_id
        description: The node above.
      - name: depth
        description: 0 at the root.
      - name: condition
        description: The last of the rule's conditions.
      - name: rule
        description: A SQL predicate on uplift__units that selects the node's units.
      - name: is_leaf
        description: Whether the node has no children.
      - {name: n_treated, description: "{{ doc('uplift_n_treated') }}"}
      - {name: n_control, description: "{{ doc('uplift_n_control') }}"}
      - name: uplift
        description: Treated mean less control mean, on the test set.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__importance
    description: "One row per outcome, arm and feature: what the champion's uplift depends on."
    data_tests:
      - uplift.unique_key: {name: uplift_importance_key, arguments: {key: [outcome, arm, feature]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: feature, description: "{{ doc('uplift_feature') }}"}
      - name: importance
        description: The feature's share of the mean squared change in uplift when each feature is shuffled in turn.

  - name: uplift__quadrants
    description: One row per outcome, arm and predicted group that has any units.
    data_tests:
      - uplift.unique_key: {name: uplift_quadrants_key, arguments: {key: [outcome, arm, quadrant]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: quadrant, description: "{{ doc('uplift_quadrant') }}"}
      - name: n
        description: Units, in both splits.
      - name: share
        description: Their share of all units.
      - name: predicted_untreated
        description: Mean predicted outcome without treatment.
      - name: predicted_uplift
        description: Mean predicted uplift.
      - {name: n_treated, description: "{{ doc('uplift_n_treated') }}"}
      - {name: n_control, description: "{{ doc('uplift_n_control') }}"}
      - name: uplift
        description: Treated mean less control mean, on the test set.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: int_uplift__segment_cells
    description: "One row per outcome, treated arm, side, feature, band and pool of clusters: the outcome's sums."
