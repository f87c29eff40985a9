# When positives are the majority, the charlatan also fools sensitivity, precision and F1.
title: A test that always says yes, beside a real one
description: >
  Ninety patients in a hundred have a disorder. A test that always says so is 90% accurate, misses nobody, has an
  F1 of 0.95, and tells nothing about any patient.
about:
  Data: Synthetic

label: status
positive_class: disorder
negative_class: healthy
models:
  always yes: {prediction: constant}
  screening: {prediction: screening}
datasets:
  patients: data/common_disorder.csv
