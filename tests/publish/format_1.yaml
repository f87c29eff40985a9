# The spec behind format_1.json, which every later release must open whole. Once a format is released, its
# sample is never made again. To make one, from the top of the checkout:
#   reportgen build tests/publish/format_1.yaml --out build/site --no-pdf
#   cp build/site/format_1/results.json tests/publish/format_1.json && rm -r build
title: Stored sample
description: Lending Club loans, from R's modeldata package (MIT).
about: {Costs: Illustrative}
label: loan
positive_class: bad
models: {grade: grade_rank, regression: p_bad}
datasets:
  train: {path: ../../specs/data/loans_validation.csv, role: train}
  test: ../../specs/data/loans_test.csv
thresholds: [{name: screening, min_sensitivity: 0.8, chosen_on: train}]
costs: {false_positive: 1, false_negative: 12}
deployment_prevalence: 0.04
history: ../../build/history
slices: [term]
checks: [{metric: roc_auc, min: 0.7}]
