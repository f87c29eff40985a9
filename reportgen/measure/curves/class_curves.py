"""For the charts of many classes or labels: the confusion matrix, and each class's ROC curve."""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.columns.chunk import ABSTAINED, Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.estimates import series
from reportgen.measure.plan import Plan
from reportgen.results.curves import Confusion, Curves
from reportgen.stats.arrays import FloatArray, IntArray, tally
from reportgen.stats.roc_counts import Points

LABEL_POINTS = 40


def class_curves(
    dataset: str, model: str, corners: Mapping[str, FloatArray], plan: Plan, cases: Cases
) -> Iterator[Curves]:
    """`corners` are (point, fp or tp), by class."""
    for name, positives in zip(plan.inputs.classes, cases.class_weights, strict=True):
        if name in corners:
            rates = corners[name] / [cases.class_weights.sum() - positives, positives]
            fpr, sensitivity = np.unique(np.vstack([[0, 0], rates.clip(0, 1).round(9), [1, 1]]), axis=0).T
            sweep = {"fpr": series(fpr), "sensitivity": series(sensitivity)}
            yield Curves(dataset=dataset, model=model, class_name=name, sweep=sweep)


def label_curve(dataset: str, model: str, label: str, knots: Points) -> Curves:
    """A label's ROC curve in a few points, evenly spaced along it."""
    fpr, sensitivity = knots.fp / knots.fp[-1], knots.tp / knots.tp[-1]
    kept = np.unique(
        np.searchsorted(fpr + sensitivity, np.linspace(0, 2, LABEL_POINTS)).clip(max=len(fpr) - 1)
    )
    sweep = {"fpr": series(fpr[kept].round(6)), "sensitivity": series(sensitivity[kept].round(6))}
    return Curves(dataset=dataset, model=model, class_name=label, sweep=sweep)


def confusion_of(dataset: str, model: str, cases: Cases) -> Confusion:
    counts = cases.total(_tally, model=model, classes=len(cases.class_rows))
    actual, predicted = np.nonzero(counts)
    cells = zip(actual.tolist(), predicted.tolist(), counts[actual, predicted].tolist(), strict=True)
    return Confusion(dataset=dataset, model=model, cells=list(cells))


def _tally(chunk: Chunk, _: IntArray, model: str, classes: int) -> FloatArray:
    """(actual, predicted), of the rows that got an answer."""
    return tally(
        chunk.label,
        classes,
        np.subtract(chunk.predictions[model], ABSTAINED, dtype=np.int16),
        classes + 1,
        chunk.weight,
    )[:, 1:]
