"""A model whose scores are another's, with an intercept and a slope fitted on one dataset."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.columns.chunk import PENDING, Chunk
from reportgen.results.recalibration import Recalibration
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted
from reportgen.stats.arrays import FloatArray
from reportgen.stats.logistic import LogisticModel, logit, probability_of
from reportgen.workers import Handle, Workers

_TOLERANCE = 1e-9
# The probabilities nearest to 0 and to 1 that have a finite logit.
_LOWEST, _HIGHEST = float(np.nextafter(0, 1)), float(np.nextafter(1, 0))


class Recalibrator:
    """Adds each recalibrated model's scores to `chunks`, which are by dataset."""

    def __init__(self, chunks: dict[str, list[Handle]], workers: Workers) -> None:
        self._chunks, self._workers = chunks, workers
        self.fitted: list[Recalibration] = []

    def add_models(self, spec: Spec, probability_models: frozenset[str]) -> Iterator[SpecFault]:
        for name, model in spec.models.items():
            if not (model.recalibrate and model.fitted_on):
                continue
            unfitted = Recalibration(
                model=name,
                source=model.recalibrate,
                fitted_on=model.fitted_on,
                is_on_logit=model.recalibrate in probability_models,
                intercept=0,
                slope=1,
            )
            if fitted := self._fit(unfitted, self._chunks[model.fitted_on]):
                self.fitted.append(fitted)
                for dataset, chunks in self._chunks.items():
                    self._chunks[dataset] = self._workers.map(partial(_with_scores, fitted), chunks)
            else:
                message = f"no intercept and slope can be fitted to {quoted(model.recalibrate)} on these rows"
                mend = "It takes labelled rows of both classes, whose scores vary and overlap."
                yield SpecFault(("models", name, "fitted_on"), message, mend)

    def _fit(self, line: Recalibration, chunks: Sequence[Handle]) -> Recalibration | None:
        """By maximum likelihood. None where that has no maximum."""
        if line.is_on_logit:
            line = self._with_finite_logits(line, chunks)
        sums = np.array(self._workers.collect(partial(_sums, line), chunks))
        total, positive, first, second = sums[:, :4].sum(axis=0)
        (lowest_negative, lowest_positive), (highest_negative, highest_positive) = (
            sums[:, 4:6].min(axis=0),
            sums[:, 6:].max(axis=0),
        )
        if lowest_positive >= highest_negative or lowest_negative >= highest_positive:
            return None
        centre = first / total
        width = max(highest_negative, highest_positive) - min(lowest_negative, lowest_positive)
        model = LogisticModel(centre, max(np.sqrt(abs(second / total - centre**2)), 1e-3 * width), True)

        def terms_at(coefficients: FloatArray) -> FloatArray:
            return (
                self._workers.total(partial(_terms, line, model, coefficients), operator.add, chunks) / total
            )

        at_centre, per_spread = model.fit(terms_at, np.array([logit(positive / total), 0.0]), _TOLERANCE)
        if np.isnan(per_spread):
            return None
        slope = float(per_spread / model.spread)
        return line.model_copy(update={"intercept": float(at_centre - slope * centre), "slope": slope})

    def _with_finite_logits(self, line: Recalibration, chunks: Sequence[Handle]) -> Recalibration:
        """Scores of exactly 0 or 1 are moved halfway to the nearest other score."""
        ends = np.array(self._workers.collect(partial(_ends, line.source), chunks))
        (lowest, above_zero), (highest, below_one) = ends[:, :2].min(axis=0), ends[:, 2:].max(axis=0)
        floor = _one_digit(above_zero / 2) if lowest == 0 else None
        ceiling = min(1 - _one_digit((1 - below_one) / 2), _HIGHEST) if highest == 1 else None
        return line.model_copy(update={"floor": floor, "ceiling": ceiling})


def _one_digit(distance: float) -> float:
    return float(f"{min(distance, 0.25):.0e}")


def _ends(source: str, chunk: Chunk) -> list[float]:
    scores = chunk.scores[source]
    inside = scores[(scores > 0) & (scores < 1)]
    return [scores.min(), inside.min(initial=1), scores.max(), inside.max(initial=0)]


def _inputs(line: Recalibration, chunk: Chunk) -> FloatArray:
    """What the slope multiplies."""
    scores = chunk.scores[line.source].astype(np.float64)
    return logit(scores.clip(line.floor or _LOWEST, line.ceiling or _HIGHEST)) if line.is_on_logit else scores


def _weights(chunk: Chunk) -> FloatArray:
    weights = (chunk.label != PENDING).astype(np.float64)
    for factor in (chunk.weight, chunk.count):
        if factor is not None:
            weights *= factor
    return weights


def _sums(line: Recalibration, chunk: Chunk) -> list[float]:
    """The weight of all rows and of positives, two moments of the inputs, and each class's least and most."""
    inputs, weights = _inputs(line, chunk), _weights(chunk)
    by_class = [inputs[(chunk.label == label) & (weights > 0)] for label in (0, 1)]
    return [
        weights.sum(),
        weights @ (chunk.label == 1),
        float(weights @ inputs),
        float(weights @ inputs**2),
        *(own.min(initial=np.inf) for own in by_class),
        *(own.max(initial=-np.inf) for own in by_class),
    ]


def _terms(line: Recalibration, model: LogisticModel, coefficients: FloatArray, chunk: Chunk) -> FloatArray:
    weights = _weights(chunk)
    return model.terms(coefficients, _inputs(line, chunk), weights * (chunk.label == 1), weights)


def _with_scores(line: Recalibration, chunk: Chunk) -> Chunk:
    scores = probability_of(line.intercept + line.slope * _inputs(line, chunk))
    return replace(chunk, scores={**chunk.scores, line.model: scores})
