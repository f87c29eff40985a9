# Why accuracy misleads. Both tests give hard labels, so there are no thresholds.
title: A test that always says no, beside a real one
description: >
  One patient in a hundred has a disorder. A test that always says “healthy” is 99% accurate and finds nobody.
  The screening test is less accurate and far more useful.
about:
  Data: Synthetic

label: status
positive_class: disorder
negative_class: healthy
models:
  always no: {prediction: constant}
  screening: {prediction: screening}
datasets:
  patients: data/rare_disorder.csv
checks:
  - {metric: balanced_accuracy, versus: always no, min: 0.2}
