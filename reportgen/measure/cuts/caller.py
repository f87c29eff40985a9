"""The class that a model gives each row: by its scores at a cut, as it was logged, or as predicted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.stats.arrays import IntArray
from reportgen.stats.binning import stretch_of


@dataclass(frozen=True)
class Caller:
    model: str
    logged: str | None = None
    target: Target | None = None
    # As a key.
    cut: float = 0
    inclusive: bool = False

    @classmethod
    def of(
        cls, plan: Plan, model: str, threshold: str | None, cuts: Mapping[str, Mapping[str, float]]
    ) -> Self:
        """`cuts` are one dataset's, by model and threshold."""
        if threshold is None or model not in cuts:
            return cls(model)
        if threshold in plan.logged:
            return cls(model, logged=threshold)
        return cls(model, None, plan.targets[model], cuts[model][threshold], plan.inclusive)

    @property
    def is_unreachable(self) -> bool:
        return math.isnan(self.cut)

    def __call__(self, chunk: Chunk) -> IntArray:
        """Coded like the labels, so with two classes 1 is flagged."""
        if self.logged is not None:
            return chunk.flagged[self.logged]
        if self.target is None:
            return chunk.predictions[self.model]
        return 1 - stretch_of(self.target.keys(chunk), np.array([self.cut]), self.inclusive)
