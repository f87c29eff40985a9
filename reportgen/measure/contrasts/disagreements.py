"""How many cases each model fixed and broke, beside the reference."""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.cuts.caller import Caller
from reportgen.measure.estimates import UNREACHABLE, Estimate
from reportgen.measure.plan import Plan
from reportgen.results.rows import Row
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray
from reportgen.stats.metrics import BINARY

METRICS = BINARY.of_kind("comparison")


def disagreement_rows(
    dataset: str, cases: Cases, plan: Plan, cuts: Mapping[str, Mapping[str, float]]
) -> Iterator[Row]:
    """`cuts` are keys, by model and threshold. A model without any is judged by its predictions."""

    rivals = [model for model in plan.spec.models if model != plan.reference]
    absent = plan.logged - plan.inputs.tables[dataset].logged
    thresholds = [threshold.name for threshold in plan.spec.thresholds if threshold.name not in absent]
    at_cuts = [model for model in rivals if model in cuts or plan.reference in cuts]
    sets: list[tuple[str | None, list[str]]] = [(threshold, at_cuts) for threshold in thresholds]
    for threshold, models in [*sets, (None, [model for model in rivals if model not in at_cuts])]:
        if not models:
            continue
        reference, *others = (Caller.of(plan, model, threshold, cuts) for model in (plan.reference, *models))
        counts = cases.total(_count, reference=reference, others=others)
        for model, other, values in zip(models, others, counts, strict=True):
            is_lost = reference.is_unreachable or other.is_unreachable
            estimates = [
                Estimate(metric, np.nan, note=UNREACHABLE) if is_lost else Estimate(metric, value)
                for metric, value in zip(METRICS, values, strict=True)
            ]
            yield from plan.row_maker.rows(
                estimates, dataset=dataset, model=model, versus=plan.reference, threshold=threshold
            )


def _count(chunk: Chunk, _: IntArray, reference: Caller, others: list[Caller]) -> FloatArray:
    """(model, metric)"""

    def is_right(caller: Caller) -> BoolArray:
        return caller(chunk) == chunk.label

    def weight_of(rows: BoolArray) -> float:
        return float(np.count_nonzero(rows) if chunk.weight is None else chunk.weight[rows].sum())

    before = is_right(reference)
    return np.array(
        [[weight_of(m.compute(own, before)) for m in METRICS] for own in map(is_right, others)], float
    )
