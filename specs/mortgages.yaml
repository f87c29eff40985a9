# An audit by group: a reference group, bands, a cross, equalised odds and the four-fifths rule.
title: Mortgage denials, and on whom the errors fall
description: >
  A logistic regression, which is not told the applicant’s race, predicts whether a lender denied a mortgage.
  The cut and the checks are illustrative.
about:
  Data: 2,380 applications in Boston (Munnell, Tootell, Browne and McEneaney 1996), from R’s AER package
  Limitations: The label is the lender’s decision, which may itself be biased, and not whether the loan was repaid

label: outcome
positive_class: denied
negative_class: approved
models:
  regression: p_denied
datasets:
  applications: data/mortgages.csv
thresholds:
  - {name: decline, value: 0.5}
slices:
  - {column: race, reference: other}
  - {column: payments, bands: [0.3, 0.4]}   # as a share of income
  - [race, status]

checks:
  # Equalised odds. With so few denials, the gap in misses can only be an alarm: it fails if shown to be too wide.
  - {metric: fpr, gap: race, max: 0.1}
  - {metric: fnr, gap: race, max: 0.1, judge: alarm}
  # The four-fifths rule, on the outcome that an applicant wants.
  - {metric: cleared_share, ratio: race, min: 0.8}
