name: uplift
version: 0.1.0
profile: uplift
require-dbt-version: [">=1.11.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false

# The analyses are beside the project, so a host that installs the package does not compile them.
analysis-paths: [../analyses]

models:
  uplift:
    +materialized: table
    staging: {+tags: [uplift_train]}
    prepare: {+tags: [uplift_train]}
    fit: {+tags: [uplift_train]}
    evaluate: {+tags: [uplift_train]}
    effects: {+tags: [uplift_train]}
    decide: {+tags: [uplift_train]}
    score: {+tags: [uplift_score]}
