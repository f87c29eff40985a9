# A whole model review: a comparison, chosen cuts, costs, calibration, slices and checks.
title: Bad loans, a regression against the lender’s grade
description: >
  A logistic regression on interest rate, credit inquiries, new instalment accounts and credit use, set against
  Lending Club’s own grade (A to G, as 1 to 7). The loans and scores are real. The costs, the deployment
  prevalence and the checks are illustrative.
about:
  Data: Lending Club loans of 2016, from R’s modeldata package
  Intended use: Choosing loans for a closer look
  Limitations: The interest rate follows the grade, so the two models are not independent

label: loan
positive_class: bad
negative_class: good
models:
  grade: {score: grade_rank}
  regression: {score: p_bad}
reference: grade
datasets:
  validation: {path: data/loans_validation.csv, role: validation}
  test: data/loans_test.csv

thresholds:
  - {name: screening, min_sensitivity: 0.8, chosen_on: validation}
  - {name: cheapest, minimize: cost, chosen_on: validation}
  - {name: budget, top_share: 0.1}
costs: {false_positive: 1, false_negative: 12}
deployment_prevalence: 0.04
slices: [term, verification, delinquent]

checks:
  - {metric: roc_auc, min: 0.7}
  - {metric: roc_auc, versus: grade, min: -0.02}
  - {metric: sensitivity, threshold: screening, min: 0.6}
