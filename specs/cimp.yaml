# A published confusion matrix is enough for a report.
title: CIMP tumour subtype by nearest neighbours
description: >
  A textbook’s k-NN classifier of tumour subtypes, from its two confusion matrices. The book passed caret’s
  arguments the wrong way round; here false positives and false negatives are put back in their places.
about:
  Source: Akalin, Computational Genomics with R, section 5.7

positive_class: CIMP
negative_class: noCIMP
datasets:
  train: {counts: {tp: 65, fp: 2, fn: 0, tn: 63}, role: train}
  test: {counts: {tp: 27, fp: 2, fn: 0, tn: 25}}
