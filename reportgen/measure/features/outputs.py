"""The headline model's output in levels, beside an outcome of 0 or 1: one form for every kind of model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.columns.chunk import ABSTAINED, Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.groups.grouping import Grouping, GroupOf
from reportgen.measure.plan import Plan
from reportgen.stats.arrays import FloatArray, IntArray

LEVELS = 64


@dataclass(frozen=True)
class Outputs:
    """With two classes the outcome is the label. With many it is whether the model is right.

    The level is the bin of the score, or of the highest of several. Without scores it is the class called.
    """

    model: str
    is_ranking: bool
    # None for a model without scores.
    sign: int | None
    classes: int
    edges: FloatArray | None = None

    @classmethod
    def of(cls, plan: Plan) -> Self:
        model = str(plan.spec.headline.model)
        sign = -plan.targets[model].sign if model in plan.targets else None
        return cls(model, plan.task.has_positive_class, sign, len(plan.inputs.classes))

    def fitted(self, sample: Chunk) -> Self:
        """With levels that are fine wherever either outcome's rows lie."""
        if self.sign is None:
            return self
        scores, outcome = self._scores(sample), self.outcome(sample)
        shares = np.linspace(0, 1, LEVELS // 2 + 1)[1:]
        parts = [scores[outcome == value] for value in np.unique(outcome)]
        edges = [np.quantile(part, shares, method="lower") for part in parts]
        return replace(self, edges=np.unique(edges))

    @property
    def metric(self) -> str:
        """What the levels and outcomes give."""
        if not self.is_ranking:
            return "accuracy"
        return "balanced_accuracy" if self.sign is None else "roc_auc"

    @property
    def count(self) -> int:
        return self.classes if self.edges is None else len(self.edges) + 1

    def outcome(self, chunk: Chunk) -> IntArray:
        return (chunk.label if self.is_ranking else chunk.label == chunk.predictions[self.model]).astype(
            np.intp
        )

    def level(self, chunk: Chunk) -> IntArray:
        if self.edges is None:
            return chunk.predictions[self.model].clip(min=0).astype(np.intp)
        return np.searchsorted(self.edges, self._scores(chunk))

    def weight(self, chunk: Chunk) -> FloatArray:
        """An abstention counts for nothing."""
        weight = np.ones(len(chunk)) if chunk.weight is None else chunk.weight
        if self.model in chunk.predictions:
            return weight * (chunk.predictions[self.model] != ABSTAINED)
        return weight

    def tally(self, cases: Cases, grouping: Grouping) -> FloatArray:
        """Weights by (group, outcome, level)."""
        return cases.total(self._tally, group_of=grouping.of_labelled, groups=grouping.count)

    def _tally(self, chunk: Chunk, buckets: IntArray, group_of: GroupOf, groups: int) -> FloatArray:
        shape = (groups, 2, self.count)
        cells = np.ravel_multi_index((group_of(chunk), self.outcome(chunk), self.level(chunk)), shape)
        return np.bincount(cells, self.weight(chunk), np.prod(shape)).reshape(shape).astype(float)

    def _scores(self, chunk: Chunk) -> FloatArray:
        assert self.sign
        return (self.sign * np.atleast_2d(chunk.scores[self.model])).max(axis=0)
