"""A feature's values in bins, and conditions on them as the results state them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.chunk import Chunk, Feature
from reportgen.results.groups import BLANK, SMALL
from reportgen.results.segments import Condition
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray
from reportgen.stats.round_quantiles import round_quantiles

FEW_VALUES = 2


@dataclass(frozen=True)
class Bins:
    """A category's values; or the numbers or dates up to each edge, those above the last, and blanks."""

    column: str
    feature: Feature
    edges: FloatArray

    @classmethod
    def of(cls, column: str, feature: Feature, sample: Chunk, shares: FloatArray, slack: float) -> Self:
        """With edges that have about these shares of the sample's values below them."""
        if feature.kind == "category":
            return cls(column, feature, np.empty(0))
        edges = round_quantiles(_numbers(sample, column, feature), shares, slack)
        return cls(column, feature, np.unique(np.floor(edges)) if feature.kind == "date" else edges)

    @property
    def is_ordered(self) -> bool:
        return self.feature.kind != "category"

    @property
    def count(self) -> int:
        return len(self.edges) + 2 if self.is_ordered else len(self.feature.values)

    def __call__(self, chunk: Chunk) -> IntArray:
        if not self.is_ordered:
            return chunk.features[self.column].astype(np.int16)
        # NaN sorts after infinity.
        edges = np.append(self.edges, np.inf)
        return np.searchsorted(edges, _numbers(chunk, self.column, self.feature)).astype(np.int16)

    def condition(self, is_in: BoolArray, sample: Chunk, fewest: int) -> Condition:
        """For these bins. Ordered ones must be a run, or the blanks alone.

        A value that is left out is named only if the sample has at least `fewest` cases of it.
        """
        bins = np.flatnonzero(is_in).tolist()
        if not self.is_ordered:
            names = np.array(self.feature.values, object)
            is_common = np.bincount(self(sample), sample.count, self.count) >= fewest
            others = names[~is_in & is_common].tolist()
            if not is_common[~is_in].all():
                others.append(SMALL)
            is_shorter = len(bins) > max(len(others), FEW_VALUES)
            return Condition(
                column=self.column, values=names[bins].tolist(), other_than=others if is_shorter else None
            )
        if is_in[-1]:
            return Condition(column=self.column, values=[BLANK])
        edges: list[float | str] = self.edges.tolist()
        if self.feature.kind == "date":
            edges = self.edges.astype(int).astype("datetime64[D]").astype(str).tolist()
        bounds = [None, *edges, None]
        return Condition(column=self.column, above=bounds[bins[0]], up_to=bounds[bins[-1] + 1])


def meets(chunk: Chunk, conditions: Iterable[Condition], features: Mapping[str, Feature]) -> BoolArray:
    """Which rows meet all the conditions. A blank lies in no range."""
    is_met = np.ones(len(chunk), bool)
    for condition in conditions:
        feature = features[condition.column]
        if feature.kind == "category":
            is_named = np.array([value in (condition.values or ()) for value in feature.values])
            is_met &= is_named[chunk.features[condition.column].astype(np.intp)]
            continue
        numbers = _numbers(chunk, condition.column, feature)
        if condition.values:
            is_met &= np.isnan(numbers)
        else:
            is_met &= (numbers > _bound(condition.above, -np.inf)) & (
                numbers <= _bound(condition.up_to, np.inf)
            )
    return is_met


def _numbers(chunk: Chunk, column: str, feature: Feature) -> FloatArray:
    values = np.asarray(chunk.features[column], float)
    return np.floor(values) if feature.kind == "date" else values


def _bound(bound: float | str | None, default: float) -> float:
    if isinstance(bound, str):
        return float(np.datetime64(bound, "D").astype(int))
    return default if bound is None else bound
