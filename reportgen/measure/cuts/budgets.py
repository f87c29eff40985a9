"""Replicates at the thresholds that flag a fixed share. Each chooses its own cut, as new data would."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.stats.arrays import BoolArray, FloatArray
from reportgen.stats.counts import Counts
from reportgen.stats.curve_resampling import CurveResampler
from reportgen.stats.cuts import cells_within_budgets, cut_at
from reportgen.stats.pseudo_rows import CALL_MASS


class Budgets(NamedTuple):
    # By threshold, the share of the cases that it flags.
    shares: dict[str, float]
    # (bucket, class, stretch between knots), and which stretches hold one tied score.
    tally: FloatArray
    tied: BoolArray
    resampling: CurveResampler

    @classmethod
    def of(
        cls, scores: ScoreTally, cuts: Mapping[str, float], inclusive: bool, resampling: CurveResampler
    ) -> Self | None:
        order, shares = scores.order, {}
        flagged = order.knots.tp + order.knots.fp
        tied = order.holds_one_score & (np.diff(scores.rows_flagged[scores.knots]) > 1)
        for name, limit in order.budgets.items():
            # A budget that also counts unlabelled rows has another cut, and fixes no share of these rows.
            if np.isfinite(cuts[name]) and cuts[name] == cut_at(order.best[name], order.precision, inclusive):
                knot = np.searchsorted(flagged, limit, "right") - 1
                # It is spent to the last row, unless a tie is in the way.
                shares[name] = (limit if tied[knot] else flagged[knot]) / flagged[-1]
        return (
            cls(shares, scores.between(scores.knots).astype(np.float32), tied, resampling) if shares else None
        )

    def respent(self, threshold: str | None, counts: Counts) -> Counts:
        """The same counts, with new replicates if the threshold is a budget."""
        if threshold not in self.shares:
            return counts
        shares, tied = np.array([self.shares[threshold]]), np.pad(self.tied, 1)
        replicates = self.resampling.map(
            self.tally, CALL_MASS, lambda bins: cells_within_budgets(bins, tied, shares)
        )
        observed = [[[counts.fp[0], counts.tn[0]], [counts.tp[0], counts.fn[0]]]]
        return counts.with_cells(np.concatenate([observed, replicates[..., 0]]).transpose(1, 2, 0))
