# From a failed check to the segment behind it, and to the model that mends it.
title: Part-time work, and the men that a model gets wrong
description: >
  The *first* regression takes experience only ever to make part-time work less likely. It misses its target, and the
  search says where. The *mended* one lets the risk rise again after 35 years. The target is illustrative.
about:
  Data: 9,000 men in the US Current Population Survey of March 1988, from R’s AER package

label: hours
positive_class: part-time
negative_class: full-time
models:
  first: p_first
  mended: p_mended
headline: {model: first}
datasets:
  survey: data/workers.csv
thresholds: [0.1]
features: [education, experience, city, region]

checks:
  # A warning is judged and shown, and leaves the exit status alone.
  - {name: Before the mend, metric: roc_auc, min: 0.75, level: warning}
  - {name: After the mend, metric: roc_auc, model: mended, min: 0.75}
