# A grocery chain's SMS campaign (Lenta, 2020), in which 75% were treated.
# uplift run examples/lenta.yml --source path/to/lenta_sample.csv
name: lenta
source: lenta_sample.csv
treatment: {column: is_treatment, control: 0}
outcomes: [response_att]
features: [food_share_15d, age, is_women]
