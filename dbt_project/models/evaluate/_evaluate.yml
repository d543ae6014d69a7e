models:
  - name: uplift__scores
    description: One row per unit, outcome, arm and learner. Each test row is scored by learners that were fitted on the steps before its own; the champion also scores the first rows, out of fold.
    data_tests:
      - uplift.unique_key: {name: uplift_scores_key, arguments: {key: [unit_id, outcome, arm, learner]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: unit_id, description: "{{ doc('uplift_unit_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: learner, description: "{{ doc('uplift_learner') }}"}
      - name: split
        description: train or test.
      - name: uplift
        description: Predicted uplift. For response, the predicted outcome if treated; for a baseline, its own score.
      - name: decile
        description: 1 (best) to 10, within the step; NULL where the arms overlap too little to judge a ranking.
      - name: step
        description: 0 for the rows that are only trained on, and from 1 for the test rows. Compare scores within a step.

  - name: uplift__score_summary
    description: "One row per outcome, arm and learner: its scores on the test set."
    data_tests:
      - uplift.unique_key: {name: uplift_score_summary_key, arguments: {key: [outcome, arm, learner]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: learner, description: "{{ doc('uplift_learner') }}"}
      - name: n
        description: Units.
      - name: mean
        description: Mean score.
      - name: sd
        description: Sample standard deviation.
      - name: min
        description: Lowest score.
      - name: p05
        description: 5th percentile.
      - name: p25
        description: 25th percentile.
      - name: median
        description: Median.
      - name: p75
        description: 75th percentile.
      - name: p95
        description: 95th percentile.
      - name: max
        description: Highest score.
      - name: share_negative
        description: Share of scores below 0.

  - name: uplift__learner_agreement
    description: One row per outcome, arm and ordered pair of learners, over the test rows among about 100,000 units.
    data_tests:
      - uplift.unique_key: {name: uplift_learner_agreement_key, arguments: {key: [outcome, arm, learner_a, learner_b]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: learner_a
        description: One learner.
      - name: learner_b
        description: Another.
      - name: pearson
        description: Correlation of their scores.
      - name: spearman
        description: Correlation of their ranks.

  - name: uplift__deciles
    description: One row per outcome, arm, learner and decile of the test set. Tied scores stay together, so a decile may be absent.
    data_tests:
      - uplift.unique_key: {name: uplift_deciles_key, arguments: {key: [outcome, arm, learner, decile]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: learner, description: "{{ doc('uplift_learner') }}"}
      - name: decile
        description: 1 (best) to 10.
      - name: n
        description: Units of any arm.
      - {name: n_treated, description: "{{ doc('uplift_n_treated') }}"}
      - {name: n_control, description: "{{ doc('uplift_n_control') }}"}
      - name: predicted_uplift
        description: Mean score; NULL for response and baselines.
      - name: actual_uplift
        description: Treated mean less control mean, weighted where probabilities vary.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__curves
    description: "One row per outcome, arm, learner and whole percent: what treating the top share of the test set does."
    data_tests:
      - uplift.unique_key: {name: uplift_curves_key, arguments: {key: [outcome, arm, learner, share]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: learner, description: "{{ doc('uplift_learner') }}"}
      - name: share
        description: The share treated, best first, from 0 to 1.
      - name: uplift
        description: Mean doubly robust score in that share.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - {name: incremental_outcome, description: "{{ doc('uplift_incremental_outcome') }}"}
      - name: incremental_se
        description: Standard error of incremental_outcome.
      - name: incremental_ci_lower
        description: Lower end of the 95% interval of incremental_outcome.
      - name: incremental_ci_upper
        description: Upper end of the 95% interval of incremental_outcome.
      - {name: incremental_outcome_per_unit, description: "{{ doc('uplift_incremental_outcome_per_unit') }}"}
      - name: gain
        description: "The gain curve: share times uplift, negated if the goal is decrease."
      - name: qini
        description: "The Qini curve: gain less that of a random choice. Its area is the metric qini."
      - name: qini_se
        description: Standard error of qini.
      - name: qini_ci_lower
        description: Lower end of the 95% interval of qini.
      - name: qini_ci_upper
        description: Upper end of the 95% interval of qini.

  - name: uplift__metrics
    description: One row per outcome, arm, learner and metric, on the test set.
    data_tests:
      - uplift.unique_key: {name: uplift_metrics_key, arguments: {key: [outcome, arm, learner, metric]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: learner, description: "{{ doc('uplift_learner') }}"}
      - name: metric
        description: The metric; the methods page defines each.
      - name: value
        description: Its value. Monotonicity, calibration_error, discrimination and the peers' metrics have no interval.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__baseline_comparison
    description: "One row per outcome, arm and baseline: the champion's Qini against the baseline's, paired."
    data_tests:
      - uplift.unique_key: {name: uplift_baseline_comparison_key, arguments: {key: [outcome, arm, baseline]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: baseline
        description: response, or one of the user's scores.
      - name: qini_champion
        description: The champion's Qini.
      - name: qini_baseline
        description: The baseline's Qini.
      - name: difference
        description: qini_champion less qini_baseline.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: uplift__verdict
    description: "One row per outcome and arm: whether the champion ranks the test set better than chance."
    data_tests:
      - uplift.unique_key: {name: uplift_verdict_key, arguments: {key: [outcome, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: learner
        description: The champion.
      - name: verdict
        description: targeting_helps or no_evidence.
      - name: qini
        description: The champion's Qini.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: p_value
        description: One-sided, for a Qini of 0; NULL if there is no ranking to test.
      - name: p_adjusted
        description: p_value after Holm's correction for every outcome and arm that was tested. It decides the verdict.
      - name: smallest_detectable_qini
        description: For no_evidence, the Qini that this test set would detect four times in five.
      - name: message
        description: The verdict in words.
      - name: rows_needed
        description: >-
          About how many rows a study needs to show, four times in five, that targeting helps, if units differ as
          much as they seem to.

  - name: int_uplift__cell_sums
    description: "One row per ranking, cell, side and pool of clusters: the sums that intervals need."

  - name: int_uplift__cells
    description: One row per ranking and cell, with its place in the ranking.

  - name: int_uplift__decile_cuts
    description: "One row per ranking: the lowest score in each decile or a better one."

  - name: int_uplift__dr_metrics
    description: >-
      One row per outcome, treated arm, ranker and metric of the doubly robust score, on the test set. Values
      are exact; errors take ranks from the cells.

  - name: int_uplift__decile_metrics
    description: One row per outcome, treated arm and ranker, with the metrics that follow from its deciles.

  - name: int_uplift__peer_curves
    description: >-
      One row per ranking and group of tied scores: the raw Qini and gain curves before and after the group,
      and its part of the areas under them.

  - name: int_uplift__peer_metrics
    description: One row per outcome, treated arm and ranker, with the metrics of scikit-uplift and causalml in the last step.

  - name: int_uplift__test_sums
    description: One row per ranking of test rows, cell, side and pool of clusters, with its sums weighted by step.

  - name: int_uplift__ties
    description: One row per ranking and group of tied scores, with the rows that rank above it.

  - name: int_uplift__percentiles
    description: "One row per ranking and tenth: the scores at its ten percentiles, and at the ranking's nine deciles."

  - name: int_uplift__placed_rows
    description: One row per ranking and unit, with its cell, which is found with no second sort.

  - name: int_uplift__rank_marks
    description: >-
      One row per ranking and group of tied scores that reaches a new percentile, and one that the other
      groups share. Each carries its exact part of the Qini, the AUTOC and the areas of scikit-uplift and causalml.

  - name: int_uplift__rank_totals
    description: "One row per outcome, treated arm and step: its rows' totals, and the weight that the step has."

  - name: int_uplift__ranked_rows
    description: >-
      One row per unit and ranking: each ranker's of the test set, and the champion's of the rest. `score` and
      `g` are signed so that more is better.

  - name: int_uplift__rankers
    description: One row per outcome, treated arm and ranker (a learner or a baseline). Learner 0 is the champion.
