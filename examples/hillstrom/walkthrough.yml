# A published walk-through of the Hillstrom data, reproduced: `make walkthrough`.
name: walkthrough
source: ../../build/data/hillstrom_marked.csv
treatment:
  column: segment
  control: No E-Mail
  arms: [Mens E-Mail]
outcomes: [visit, conversion, spend]
derive:
  history_tier: cast(substr(history_segment, 1, 1) as integer)
features: [recency, history, history_tier, mens, womens, newbie, zip_code, channel]
categories: one_hot
test_split: {column: is_test}
learners: [t, class_transform]
lightgbm: {n_estimators: 200, max_depth: 4, learning_rate: 0.05}
seed: 42
