"""A model's calls at the headline threshold, carried to other prevalences."""

import numpy as np

from reportgen.measure.curves.sweep import CELLS, table_of
from reportgen.measure.figures import Figures
from reportgen.measure.plan import Plan
from reportgen.results.curves import PrevalenceCurves

AT_OTHER_PREVALENCES = (
    *("prevalence", "accuracy", "balanced_accuracy", "precision", "npv", "f1", "no_information_rate"),
    *CELLS,
)


def prevalence_curves(dataset: str, model: str, plan: Plan, measure: Figures) -> PrevalenceCurves | None:
    threshold = headline_threshold(measure, plan)
    counts = measure.calls[threshold].counts[0]
    if not (counts.positives > 0 and counts.negatives > 0):
        return None
    observed, deployment = float(counts.positives / counts.total), plan.spec.deployment_prevalence
    marked = np.array([observed] if deployment is None else [observed, deployment])
    # Round percentages for the slider, reaching past the marked prevalences on both sides.
    tail = np.outer(10.0 ** np.arange(-12, -1), [1, 1.5, 2, 3, 4, 5, 7]).ravel().round(14)
    low, high = min(marked.min() / 3, 0.001), min((1 - marked.max()) / 3, 0.01)
    grid = np.unique([*tail[tail >= low], *np.arange(10, 91, 5) / 100, *(1 - tail[tail >= high]), *marked])
    return PrevalenceCurves(
        dataset=dataset,
        model=model,
        threshold=threshold,
        sweep=table_of(counts.at_prevalence(grid), AT_OTHER_PREVALENCES),
        observed_position=int(np.searchsorted(grid, observed)),
        deployment_position=None if deployment is None else int(np.searchsorted(grid, deployment)),
    )


def headline_threshold(measure: Figures, plan: Plan) -> str | None:
    return None if None in measure.calls else plan.spec.headline.threshold
