"""The calibration of a model of several classes: its winning probability against being right."""

from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.curves.published_cuts import least_rows
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.curves.tenths import Runs, discrepancy
from reportgen.measure.cuts.ordering import Questions, order_scores
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.results.curves import Curves


def calibration_of_winner(cases: Cases, plan: Plan, dataset: str, model: str) -> tuple[float, Curves]:
    """The `ece` and the curves of a model that gives probabilities."""
    cases = cases.viewed(partial(_right_or_wrong, model=model))
    target = Target(model)
    order, _ = order_scores(cases, target, Questions(tenths=True))
    scores = ScoreTally.of(cases, target, order, [], True, np.arange(cases.bucket_count))
    assert scores.expected is not None
    curves = Curves(dataset=dataset, model=model)
    Runs(cases, scores, least_rows(cases, plan), plan.confidence).add_to(curves, {})
    return discrepancy(scores, scores.expected) / cases.class_weights.sum(), curves


def _right_or_wrong(chunk: Chunk, model: str) -> Chunk:
    return Chunk(
        label=(chunk.predictions[model] == chunk.label).astype(np.int8),
        scores={model: chunk.scores[model].max(axis=0).clip(0, 1)},
        weight=chunk.weight,
        count=chunk.count,
        cluster=chunk.cluster,
    )
