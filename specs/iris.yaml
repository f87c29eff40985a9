# The smallest useful spec, with two cuts chosen for their sensitivity.
title: Virginica by petal width
description: >
  A probit regression tells *Iris virginica* from two other species by the width of its petals.
about:
  Data: 150 flowers (Anderson 1935; Fisher 1936), from R’s datasets package
  Limitations: The model is judged on the flowers that it was fitted to

label: species
positive_class: virginica
negative_class: [setosa, versicolor]
models:
  probit: p_probit
datasets:
  flowers: {path: data/iris.csv, role: train}
thresholds:
  - 0.5
  - {name: catch 90%, min_sensitivity: 0.9, chosen_on: flowers}
  - {name: catch all, min_sensitivity: 1, chosen_on: flowers}
