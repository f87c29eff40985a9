"""The figures of a published table, whose rows are not at hand."""

import numpy as np

from reportgen.measure.contrasts.delong import DELONG
from reportgen.measure.estimates import NO_SCORES, undefined
from reportgen.measure.figures import Calls, ClassicalResult, Figures
from reportgen.measure.plan import Plan
from reportgen.spec.keys.datasets import PublishedTable
from reportgen.stats.classical import Inference
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import BINARY
from reportgen.stats.pseudo_rows import CALL_MASS


def figures_of_table(table: PublishedTable, plan: Plan, model: str) -> Figures:
    observed = np.array([[table.fp, table.tn], [table.tp, table.fn]], dtype=float)
    pseudo = plan.resampler.pseudo_rows(CALL_MASS, list(plan.spec.models).index(model))
    cells = np.concatenate([[observed], plan.resampler.table(observed) + pseudo]).transpose(1, 2, 0)
    classical = [
        ClassicalResult(metric, metric.compute(Counts.of(observed), plan.confidence))
        for metric in BINARY.of_kind("classical")
        if metric is not DELONG
    ]
    return Figures(
        calls={None: Calls(Counts.of(cells, **plan.costs), plan.call_metrics)},
        overall=undefined(plan.metrics.of_kind("ranking", "probability"), NO_SCORES),
        references=[*classical, ClassicalResult(DELONG, Inference(), note=NO_SCORES)],
    )
