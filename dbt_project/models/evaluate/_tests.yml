unit_tests:
  - name: a_step_counts_by_the_root_of_the_rows_before_it
    model: int_uplift__rank_totals
    given:
      - input: ref('uplift', 'int_uplift__scored_rows')
        rows:
          - {outcome_id: 0, arm_id: 1, step: 0, size: 1, g: 9}
          - {outcome_id: 0, arm_id: 1, step: 1, size: 2, g: 1}
          - {outcome_id: 0, arm_id: 1, step: 1, size: 6, g: 5}
          - {outcome_id: 0, arm_id: 1, step: 2, size: 8, g: 1}
    expect:
      rows:
        - {step: 0, n_ranked: 1, mean_g: 9, step_weight: 0}
        - {step: 1, n_ranked: 8, mean_g: 4, step_weight: 0.5}
        - {step: 2, n_ranked: 8, mean_g: 1, step_weight: 1.5}

  - name: tied_scores_share_their_place_within_a_step
    model: int_uplift__ties
    given:
      - input: ref('uplift', 'int_uplift__ranked_rows')
        rows:
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 2, size: 1, g: 3, is_treated: true, good_y: 3}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 1, size: 1, g: 1, is_treated: null, good_y: 5}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 1, size: 2, g: 2, is_treated: false, good_y: 2}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 2, score: 9, size: 1, g: 0, is_treated: true, good_y: 7}
    expect:
      rows:
        - {step: 1, score: 2, g: 3, n_above: 0, n_through: 1, nt_so_far: 1, nc_so_far: 0, yt_so_far: 3, yc_so_far: 0}
        - {step: 1, score: 1, g: 5, n_above: 1, n_through: 4, nt_so_far: 1, nc_so_far: 2, yt_so_far: 3, yc_so_far: 4}
        - {step: 2, score: 9, g: 0, n_above: 0, n_through: 1, nt_so_far: 1, nc_so_far: 0, yt_so_far: 7, yc_so_far: 0}

  - name: qini_weighs_each_row_by_its_mid_rank
    description: Four rows, of which the last three tie. Their mid-ranks are 1 and 3, and the middle is 2.5.
    model: int_uplift__rank_marks
    given:
      - input: ref('uplift', 'int_uplift__peer_curves')
        rows:
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 2, n: 1, g: 16, n_above: 0, n_through: 1}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 1, n: 3, g: 32, n_above: 1, n_through: 4}
      - input: ref('uplift', 'int_uplift__rank_totals')
        rows:
          - {outcome_id: 0, arm_id: 1, step: 1, n_ranked: 4, mean_g: 12}
    expect:
      rows:
        - {n_through: 1, qini_part: 1.5}
        - {n_through: 4, qini_part: -1}

  - name: metrics_average_the_steps_by_their_weights
    description: Two steps of two rows. In both, g rises by 2 for each point of score; the second weighs three times the first.
    model: int_uplift__dr_metrics
    given:
      - input: ref('uplift', 'int_uplift__rank_totals')
        rows:
          - {outcome_id: 0, arm_id: 1, step: 1, n_ranked: 2, step_weight: 0.5}
          - {outcome_id: 0, arm_id: 1, step: 2, n_ranked: 2, step_weight: 1.5}
      - input: ref('uplift', 'int_uplift__rank_marks')
        rows:
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, qini_part: 4, autoc_part: 8}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 2, qini_part: 8, autoc_part: 0}
      - input: ref('uplift', 'int_uplift__cells')
        format: csv
        rows: |
          outcome_id,arm_id,learner_id,step,cell,step_weight,n,n_above,n_ranked,score,overall_score,score_squares,g,sg,mean_g
          0,1,0,1,2,0.5,1,0,2,2,1,1,4,8,2
          0,1,0,1,4,0.5,1,1,2,0,1,1,0,0,2
          0,1,0,2,2,1.5,1,0,2,2,1,1,4,8,2
          0,1,0,2,4,1.5,1,1,2,0,1,1,0,0,2
      - input: ref('uplift', 'int_uplift__test_sums')
        rows:
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, cell: 2, n: 1, size: 1}
    expect:
      rows:
        - {metric: qini, value: 7}
        - {metric: auuc, value: 8}
        - {metric: autoc, value: 2}
        - {metric: dr_loss, value: -2}
        - {metric: calibration_slope, value: 2}

  - name: the_peers_curves_count_an_unseen_arm_as_0
    description: Two treated rows, then a control, then a row of another arm.
    model: int_uplift__peer_curves
    given:
      - input: ref('uplift', 'int_uplift__ties')
        rows:
          - {nt: 2, nc: 0, yt: 6, yc: 0, nt_so_far: 2, nc_so_far: 0, yt_so_far: 6, yc_so_far: 0}
          - {nt: 0, nc: 1, yt: 0, yc: 1, nt_so_far: 2, nc_so_far: 1, yt_so_far: 6, yc_so_far: 1}
          - {nt: 0, nc: 0, yt: 0, yc: 0, nt_so_far: 2, nc_so_far: 1, yt_so_far: 6, yc_so_far: 1}
    expect:
      rows:
        - {qini_before: 0, qini_after: 6, gain_before: 0, gain_after: 6, qini_area: 6, gain_area: 6, qini_sum: 0}
        - {qini_before: 6, qini_after: 4, gain_before: 6, gain_after: 6, qini_area: 5, gain_area: 6, qini_sum: 8}
        - {qini_before: 4, qini_after: 4, gain_before: 6, gain_after: 6, qini_area: 0, gain_area: 0, qini_sum: 0}

  - name: a_perfect_ranking_scores_1_in_scikit_uplift
    description: A treated responder, then two who do not respond, then a control who does, in the last step.
    model: int_uplift__peer_metrics
    given:
      - input: ref('uplift', 'int_uplift__comparisons')
        rows:
          - {outcome_id: 0, arm_id: 1, is_binary: true}
      - input: ref('uplift', 'int_uplift__rank_totals')
        rows:
          - {outcome_id: 0, arm_id: 1, step: 1}
          - {outcome_id: 0, arm_id: 1, step: 2}
      - input: ref('uplift', 'int_uplift__rank_marks')
        format: csv
        rows: |
          outcome_id,arm_id,learner_id,step,nt,nc,yt,yc,qini_area,gain_area,qini_sum,gain_sum
          0,1,0,1,1,0,1,0,9,9,9,9
          0,1,0,2,1,0,1,0,0.5,0.5,0,0
          0,1,0,2,0,1,0,0,1,1.5,1.5,2.5
          0,1,0,2,1,0,0,0,1,1.75,1,1.5
          0,1,0,2,0,1,0,1,0.5,0.75,0,0
    expect:
      rows:
        - {qini_sklift: 1, auuc_sklift: 1, qini_causalml: null, auuc_causalml: null}

  - name: decile_metrics_follow_the_goal
    model: int_uplift__decile_metrics
    given:
      - input: ref('uplift', 'int_uplift__rankers')
        rows:
          - {outcome: churn, arm: call, learner: t, outcome_id: 0, arm_id: 1, learner_id: 0, goal_sign: -1}
      - input: ref('uplift', 'uplift__deciles')
        rows:
          - {outcome: churn, arm: call, learner: t, decile: 1, n: 1, predicted_uplift: -5, actual_uplift: -9, se: 3}
          - {outcome: churn, arm: call, learner: t, decile: 10, n: 3, predicted_uplift: 1, actual_uplift: 1, se: 4}
    expect:
      rows:
        - {monotonicity: 1, calibration_error: 1, discrimination: 6, spread: 10, spread_se: 5}

  - name: quantiles_interpolate_over_every_step
    model: uplift__score_summary
    given:
      - input: ref('uplift', 'int_uplift__rankers')
        rows:
          - {outcome_id: 0, arm_id: 1, learner_id: 0, direction: -1, n_units: 3}
      - input: ref('uplift', 'int_uplift__cells')
        format: csv
        rows: |
          outcome_id,arm_id,learner_id,step,n,score,overall_score,score_squares,lowest,highest,n_above_zero
          0,1,0,1,2,2,2,8,0,4,1
          0,1,0,2,1,-4,-4,0,-4,-4,0
      - input: ref('uplift', 'int_uplift__ranked_rows')
        rows:
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 4, size: 1, draw: 0}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 1, score: 0, size: 1, draw: 0}
          - {outcome_id: 0, arm_id: 1, learner_id: 0, step: 2, score: -4, size: 1, draw: 0}
    expect:
      rows:
        - {n: 3, mean: 0, sd: 4, min: -4, p25: -2, median: 0, p75: 2, max: 4}
