# More than two classes: there is no positive_class, and each class has a column of scores.
title: How long a computing job will run
description: >
  Linear discriminant analysis sorts jobs into very fast (VF), fast (F), moderate (M) and long (L). Half of all
  jobs are very fast, so accuracy flatters the model. The checks are illustrative.
about:
  Data: 3,467 cross-validated predictions (Kuhn and Johnson 2013), from R’s modeldata package

label: obs
classes: [VF, F, M, L]
models:
  lda:
    scores: {VF: p_vf, F: p_f, M: p_m, L: p_l}
datasets:
  folds: {path: data/jobs.csv, role: validation}
checks:
  - {metric: balanced_accuracy, min: 0.5}
  - {metric: sensitivity, class: VF, min: 0.85}
