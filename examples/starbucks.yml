# Starbucks and Udacity's simulated promotion: a sale is worth 10, and a promotion costs 0.15.
# uplift run examples/starbucks.yml --source path/to/starbucks_train.csv
# uplift score examples/starbucks.yml path/to/starbucks_test.csv --to send.csv
name: starbucks
source: starbucks_train.csv
unit_id: ID
treatment: {column: Promotion, control: No}
outcomes: [purchase]
features: [V1, V2, V3, V4, V5, V6, V7]
economics: {value: 10, contact_cost: 0.15}
