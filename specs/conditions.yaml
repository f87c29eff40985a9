# Several labels to a case. Each is a two-class problem with a cut of its own.
title: Eight conditions, of which a person may have several
description: >
  A logistic regression for each condition, on age, sex, schooling, weight, smoking and seven kinds of medicine.
  Each condition is flagged for the tenth of people who score highest. The cut is illustrative.
about:
  Data: 1,629 smokers in the NHANES I Epidemiologic Follow-up Study, from R’s causaldata package
  Limitations: The conditions are as people reported them

multi_label: true
label: conditions
models:
  regression: {scores: "p_{class}"}
datasets:
  survey: data/conditions.csv
thresholds:
  - {name: top tenth, top_share: 0.1}
slices: [sex]
