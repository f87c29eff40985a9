"""The example that `init` writes when it is given no file."""

import math
import random

EXAMPLE_SPEC = """\
# A small example on synthetic data. `reportgen init FILE` writes a spec for your own predictions.
title: Example, a fraud model on synthetic payments
description: The data is synthetic. About one payment in twenty is a fraud, so accuracy alone says little.

label: outcome            # the column of actual classes
positive_class: fraud     # the class that the models look for

models:                   # name: column of scores. The others are compared with the first
  current: p_current
  candidate: p_candidate

datasets:
  test: example.csv       # relative to this file

thresholds: [0.2, 0.5]    # a score above the cut is called positive
slices: [channel]         # break the figures down by these columns

checks:                   # these decide the verdict and the exit status
  - {metric: roc_auc, min: 0.8}
"""


def example_data() -> str:
    """Two calibrated models, of which the candidate sees the signal through less noise."""
    generator = random.Random(0)
    prevalence = 0.05
    lines = ["outcome,p_current,p_candidate,channel"]
    for _ in range(2000):
        is_fraud = generator.random() < prevalence
        shared = generator.gauss()
        cells = ["fraud" if is_fraud else "legit"]
        for separation in (1.5, 2.0):
            signal = separation * is_fraud + 0.8 * shared + 0.6 * generator.gauss()
            odds = prevalence / (1 - prevalence) * math.exp(separation * (signal - separation / 2))
            cells.append(f"{odds / (1 + odds):.4f}")
        lines.append(",".join([*cells, generator.choice(["app", "shop", "web"])]))
    return "\n".join(lines) + "\n"
