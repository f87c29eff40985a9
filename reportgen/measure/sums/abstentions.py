"""How often a model that may abstain gives an answer."""

from collections.abc import Sequence

import numpy as np

from reportgen.measure.estimates import Estimate, estimate_of
from reportgen.stats.arrays import FloatArray
from reportgen.stats.metrics import BINARY, PER_CLASS


def answered_shares(
    answers: FloatArray, classes: Sequence[str]
) -> tuple[Estimate, dict[str, list[Estimate]]]:
    """Of all cases and of each class, from (group, class, answered or not, estimate then replicates)."""
    overall, own = BINARY["answered_share"], PER_CLASS["answered_share"]
    return estimate_of(overall, overall.compute(*np.moveaxis(answers.sum(axis=1), 1, 0))), {
        name: [estimate_of(own, own.compute(answers[:, index, 0], answers[:, index, 1]))]
        for index, name in enumerate(classes)
    }
