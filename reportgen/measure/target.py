"""Which column of a chunk is being ranked, and which rows count as positive."""

from dataclasses import dataclass

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.reshape import class_of
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Target:
    model: str
    # A key is the score times this, so that ascending keys put the likeliest positive first.
    sign: int = -1
    positive: int = 1

    def keys(self, chunk: Chunk) -> FloatArray:
        scores = chunk.scores[self.model]
        scores = scores if scores.ndim == 1 else scores[self.positive]
        return scores if self.sign > 0 else -scores

    def is_positive(self, chunk: Chunk) -> BoolArray:
        return class_of(chunk) == self.positive

    def class_rows(self, cases: Cases) -> IntArray:
        """(negative, positive)"""
        positives = cases.class_rows[self.positive]
        return np.array([cases.rows - positives, positives])
