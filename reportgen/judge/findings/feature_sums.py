"""One feature at two times, in bins that both have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from reportgen.results.groups import BLANK
from reportgen.results.profiles import FeatureBins, InputProfile
from reportgen.results.segments import Condition
from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.input_shift import Mix, shares_of_values, shares_up_to

COMPARED_BINS = 10
LEAST_SHARE = 0.01
OTHERS = "(others)"


class Time(NamedTuple):
    """The periods or runs of one time."""

    profiles: Sequence[InputProfile]
    # (profile, weight or labelled weight or influence, bin)
    sums: FloatArray

    @property
    def shares(self) -> FloatArray:
        return ratio(self.sums[:, 0].sum(axis=0), self.sums[:, 0].sum())

    @property
    def sizes(self) -> FloatArray:
        return np.array([profile.size for profile in self.profiles])

    @property
    def mix(self) -> Mix:
        variance = np.average([each.variance for each in self.profiles], weights=self.sums[:, 1].sum(axis=1))
        return Mix(self.sums[:, 1].sum(axis=0), self.sums[:, 2].sum(axis=0), float(variance))


class Move(NamedTuple):
    """The share of the rows that meet a condition, at each time."""

    condition: str
    before: float
    after: float


@dataclass(frozen=True)
class FeatureSums:
    bins: FeatureBins
    before: Time
    after: Time

    @classmethod
    def of(cls, column: str, before: Sequence[InputProfile], after: Sequence[InputProfile]) -> Self | None:
        """None if either time lacks the feature, or has it as the other of number and category."""
        latest = next((own for each in after[::-1] if (own := _Own.of(each, column))), None)
        if latest is None:
            return None
        is_number = latest.bins.edges is not None
        times = [
            [
                own
                for each in time
                if (own := _Own.of(each, column)) and (own.bins.edges is not None) == is_number
            ]
            for time in (before, after)
        ]
        if not all(times):
            return None
        if is_number:
            edges = _common_edges(times)
            bins = FeatureBins(column=column, edges=edges.tolist())
            sums = [[own.between(edges) for own in time] for time in times]
        else:
            usual = _common_values(times)
            bins = FeatureBins(column=column, values=list(usual))
            sums = [[own.with_values(usual) for own in time] for time in times]
        pairs = zip(times, sums, strict=True)
        return cls(bins, *(Time([own.profile for own in time], np.array(each)) for time, each in pairs))

    def largest_move(self) -> Move:
        """Of a value, the blanks, or the numbers to one side of an edge. A rise is preferred to a fall."""
        column, count = self.bins.column, len(self.before.shares)
        if self.bins.values is not None:
            conditions = [Condition(column=column, values=[value]) for value in (*self.bins.values, OTHERS)]
            members = np.eye(count)
        else:
            edges = self.bins.edges or []
            conditions = [Condition(column=column, values=[BLANK])]
            conditions += [Condition(column=column, up_to=edge) for edge in edges]
            conditions += [Condition(column=column, above=edge) for edge in edges]
            below = np.tri(len(edges), count)
            members = np.vstack([np.eye(count)[-1], below, 1 - below - np.eye(count)[-1]])
        before, after = members @ self.before.shares, members @ self.after.shares
        largest = int(np.maximum(after - before, (before - after) / 2).argmax())
        return Move(conditions[largest].words, float(before[largest]), float(after[largest]))


class _Own(NamedTuple):
    """One profile's sums for a feature, in its own bins."""

    profile: InputProfile
    bins: FeatureBins
    # (weight or labelled weight or influence, bin)
    sums: FloatArray

    @classmethod
    def of(cls, profile: InputProfile, column: str) -> Self | None:
        for place, bins in enumerate(profile.bins):
            if bins.column == column and any(profile.weights[place]):
                sums = [each[place] for each in (profile.weights, profile.labelled, profile.influence)]
                return cls(profile, bins, np.array(sums))
        return None

    def up_to(self, points: FloatArray) -> FloatArray:
        """(sum, point)"""
        return self.sums[:, :-1] @ shares_up_to(np.array(self.bins.edges), self.sums[0, :-1], points).T

    def between(self, edges: FloatArray) -> FloatArray:
        numbers = self.sums[:, :-1].sum(axis=1, keepdims=True)
        sums = np.hstack([np.diff(self.up_to(edges), prepend=0, append=numbers), self.sums[:, -1:]])
        # Subtraction leaves a trace in a bin that is empty.
        return sums * (sums[0] > 1e-9 * sums[0].sum())

    def with_values(self, usual: dict[str, float]) -> FloatArray:
        return self.sums @ shares_of_values(self.bins.values or (), self.sums[0], usual).T


def _common_edges(times: Sequence[Sequence[_Own]]) -> FloatArray:
    """Those of the first and the last profile that come nearest to the tenths of the two together."""
    ends = times[0][0], times[1][-1]
    edges = np.union1d(*(own.bins.edges or [] for own in ends))
    shares = np.mean(
        [np.nan_to_num(ratio(own.up_to(edges)[0], own.sums[0, :-1].sum())) for own in ends], axis=0
    )
    tenths = np.arange(1, COMPARED_BINS) / COMPARED_BINS
    return edges[np.unique(np.abs(shares - tenths[:, None]).argmin(axis=1))] if len(edges) else edges


def _common_values(times: Sequence[Sequence[_Own]]) -> dict[str, float]:
    """The commonest values of the two times together, with their shares."""
    shares: Counter[str] = Counter()
    for time in times:
        total = sum(own.sums[0].sum() for own in time)
        for own in time:
            shares.update(dict(zip(own.bins.values or (), own.sums[0] / total / 2, strict=False)))
    return {value: share for value, share in shares.most_common(COMPARED_BINS) if share >= LEAST_SHARE}
