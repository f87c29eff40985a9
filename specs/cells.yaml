# Training against test, with scores that are heavily tied.
title: Poorly segmented cells by nearest neighbours
description: >
  Image analysis outlines each cell poorly (PS) or well (WS). The score is the share of PS among the 10 nearest
  training cells, so many cells sit exactly on the cut.
about:
  Data: 2,019 cells (Hill, LaPan, Li and Haney 2007), from R’s modeldata package

label: class
positive_class: PS
negative_class: WS
models:
  knn: p_knn
datasets:
  train: {path: data/cells_train.csv, role: train}
  test: data/cells_test.csv
thresholds: [0.5, 0.3, 0.7]
checks:
  - {metric: roc_auc, min: 0.8}
