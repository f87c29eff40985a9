"""Which column of a chunk is being ranked, and which rows count as positive."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.chunk import Chunk
from reportgen.evaluation.cases import Cases, unit_sizes
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Target:
    model: str
    # A key is the score times this, so that ascending keys put the likeliest positive first.
    sign: int = -1
    positive: int = 1
    # Multiplies the weight of each class's rows.
    class_factors: FloatArray | None = None

    def keys(self, chunk: Chunk) -> FloatArray:
        scores = chunk.scores[self.model]
        scores = scores if scores.ndim == 1 else scores[self.positive]
        return scores if self.sign > 0 else -scores

    def is_positive(self, chunk: Chunk) -> BoolArray:
        return chunk.label == self.positive

    def weight(self, chunk: Chunk) -> FloatArray | None:
        if self.class_factors is None:
            return chunk.weight
        factors = self.class_factors[chunk.label]
        return factors if chunk.weight is None else factors * chunk.weight

    def groups(self, chunk: Chunk, buckets: IntArray) -> IntArray:
        """Each row's place in a (bucket, class) grid."""
        return buckets * 2 + self.is_positive(chunk)

    def class_rows(self, cases: Cases) -> IntArray:
        return self._two_classes(cases.class_rows).astype(int)

    def unit_sizes(self, cases: Cases) -> FloatArray:
        factors = 1 if self.class_factors is None else self.class_factors
        return unit_sizes(
            self._two_classes(cases.class_weights * factors),
            self._two_classes(cases.class_squares * factors**2),
        )

    def _two_classes(self, by_class: FloatArray | IntArray) -> FloatArray:
        return np.array([np.delete(by_class, self.positive).sum(), by_class[self.positive]], dtype=float)
