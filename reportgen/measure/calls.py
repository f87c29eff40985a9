"""Confusion matrices of two classes, with replicates: from scores or from a published table.

Cells are by (estimate then replicates, class, flagged or not).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.figures import Calls
from reportgen.measure.plan import Plan
from reportgen.spec.models import PublishedTable
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray
from reportgen.stats.binning import edges_of_cuts
from reportgen.stats.cuts import cells_within_budgets, cut_at
from reportgen.stats.smoothing import CALL_MASS, Smoother, as_counts, counts_at_cuts, with_pseudo_bins
from reportgen.stats.units import widened

UNREACHABLE = "no cut meets the rule"

BLOCK_REPLICATES = 1 << 18
KEPT_REPLICATES = 1 << 20
"""Replicates of matrices that are made at a time, and that a dataset keeps for all its models."""


@dataclass(frozen=True)
class CutTally:
    """Just enough of a `ScoreTally` to count at some of its boundaries."""

    # (bucket, class, stretch)
    sums: FloatArray
    # For each cut, how many stretches it flags. The pseudo-rows are in the first stretch and the last.
    places: IntArray

    @classmethod
    def of(cls, scores: ScoreTally, boundaries: IntArray) -> Self:
        """A boundary beyond either end of the bins also lies beyond the pseudo-rows there."""
        last = len(scores.rows)
        inside = np.unique(boundaries[(boundaries >= 0) & (boundaries <= last)])
        return cls(scores.between([0, *inside, last]), np.searchsorted([-1, *inside, last + 1], boundaries))

    def observed(self) -> FloatArray:
        """(cut, class, flagged or not)"""
        sums = self.sums.sum(axis=0)
        return np.array([[sums[:, :p].sum(axis=1), sums[:, p:].sum(axis=1)] for p in self.places]).swapaxes(
            1, 2
        )

    def cells(self, which: slice, smoother: Smoother) -> FloatArray:
        """Cells, with those cuts on a first axis."""
        ends = np.unique([0, *self.places[which], self.sums.shape[-1]])
        sums = np.array([self.sums.T[start:end].sum(axis=0) for start, end in pairwise(ends)]).T
        cells = counts_at_cuts(sums.sum(axis=0), smoother.resampler.sums(sums), smoother)
        return np.moveaxis(cells, -1, 0)[np.searchsorted(ends, self.places[which])]


class _Budgets(NamedTuple):
    """The thresholds that flag a fixed share. Each replicate chooses its own cut, as new data would."""

    shares: dict[str, float]
    # (bucket, class, stretch between knots), as shares of the total; and which hold one tied score.
    sums: FloatArray
    tied: BoolArray
    total: float

    @classmethod
    def of(cls, scores: ScoreTally, cuts: Mapping[str, float], inclusive: bool) -> Self | None:
        order, shares = scores.order, {}
        flagged = order.knots.tp + order.knots.fp
        tied = order.holds_one_score & (np.diff(scores.rows_flagged[scores.knots]) > 1)
        for name, limit in order.budgets.items():
            # A budget that also counts unlabelled rows has another cut, and fixes no share of these rows.
            if np.isfinite(cuts[name]) and cuts[name] == cut_at(order.best[name], order.precision, inclusive):
                knot = np.searchsorted(flagged, limit, "right") - 1
                # It is spent to the last row, unless a tie is in the way.
                shares[name] = (limit if tied[knot] else flagged[knot]) / flagged[-1]
        if not shares:
            return None
        return cls(shares, (scores.between(scores.knots) / flagged[-1]).astype(np.float32), tied, flagged[-1])

    def replicates(self, names: Sequence[str], smoother: Smoother) -> FloatArray:
        """(budget, replicate, class, flagged or not)"""
        shares, tied = np.array([self.shares[name] for name in names]), np.pad(self.tied, 1)
        observed, pseudo = self.sums.sum(axis=0), smoother.pseudo_rows(CALL_MASS) / self.total

        def spend(sums: FloatArray, which: slice) -> FloatArray:
            sums = widened(observed, sums.astype(float), smoother.widening[:, None])
            return cells_within_budgets(with_pseudo_bins(sums, pseudo[which]), tied, shares)

        return np.moveaxis(smoother.resampler.map(self.sums, spend), -1, 0) * self.total


BlockCache = Callable[["CallsAtCuts", int], dict[str, Calls]]


class CallsAtCuts(Mapping[str | None, Calls]):
    """A scored model's calls by threshold. They are made a block at a time and only the latest are kept,
    so that models, thresholds and resamples do not multiply memory."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __init__(
        self, scores: ScoreTally, cuts: Mapping[str, float], plan: Plan, smoother: Smoother, cache: BlockCache
    ) -> None:
        """Cuts are keys. NaN is one that is unreachable."""
        keys = np.array(list(cuts.values()))
        inside = scores.boundaries(edges_of_cuts(keys, scores.order.precision, plan.inclusive))
        boundaries = np.select([keys == -np.inf, keys == np.inf], [-1, len(scores.rows) + 1], inside)
        self._places: dict[str | None, int] = {name: place for place, name in enumerate(cuts)}
        self._names, self._is_reached = list(cuts), ~np.isnan(keys)
        self._tally, self._budgets = (
            CutTally.of(scores, boundaries),
            _Budgets.of(scores, cuts, plan.inclusive),
        )
        self._plan, self._smoother, self._cache = plan, smoother, cache

    @classmethod
    def new_cache(cls, plan: Plan) -> BlockCache:
        held = _block_size(plan) * plan.resampler.resamples
        # A comparison needs two at once.
        return lru_cache(max(KEPT_REPLICATES // held, 2))(cls._block)

    def __getitem__(self, name: str | None) -> Calls:
        place = self._places[name]
        return self._cache(self, place // _block_size(self._plan))[self._names[place]]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def observed(self) -> FloatArray:
        """(threshold, class, flagged or not), without the cost of replicates."""
        return np.where(self._is_reached[:, None, None], self._tally.observed(), np.nan)

    def _block(self, number: int) -> dict[str, Calls]:
        size = _block_size(self._plan)
        which = slice(number * size, (number + 1) * size)
        names, cells = self._names[which], self._tally.cells(which, self._smoother)
        cells[~self._is_reached[which]] = np.nan
        if self._budgets and (spent := [name for name in names if name in self._budgets.shares]):
            cells[np.isin(names, spent), 1:] = self._budgets.replicates(spent, self._smoother)
        return {name: calls_of(matrix, self._plan) for name, matrix in zip(names, cells, strict=True)}


def _block_size(plan: Plan) -> int:
    return max(min(BLOCK_REPLICATES // plan.resampler.resamples, len(plan.spec.thresholds)), 1)


def calls_of(cells: FloatArray, plan: Plan) -> Calls:
    note = UNREACHABLE if np.isnan(cells[0]).any() else None
    return Calls(as_counts(cells, **plan.costs), plan.call_metrics, note)


def cells_of_table(table: PublishedTable, smoother: Smoother) -> FloatArray:
    observed = np.array([[table.fp, table.tn], [table.tp, table.fn]], dtype=float)
    return counts_at_cuts(observed, smoother.resampler.table(observed), smoother)[..., 1]
