# cimp.yaml with fp and fn exchanged, to set beside the book.
title: CIMP tumour subtype, as the book prints it
description: >
  The book gave caret’s `confusionMatrix` the actual classes as `data` and the predictions as `reference`, which
  exchanges false positives with false negatives, and so sensitivity with precision. These counts repeat that
  mistake, so that caret’s block in the appendix matches the book. The `cimp` report has the true counts.
about:
  Source: Akalin, Computational Genomics with R, section 5.7

positive_class: CIMP
negative_class: noCIMP
datasets:
  train: {counts: {tp: 65, fp: 0, fn: 2, tn: 63}, role: train}
  test: {counts: {tp: 27, fp: 0, fn: 2, tn: 25}}
