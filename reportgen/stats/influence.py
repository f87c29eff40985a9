"""Replicates of a ranking metric from a few sums for each group, where bins of scores would cost too much.

The metric is the positives' mean placement. A replicate moves it directly, by reweighting the positives, and
indirectly, because every case has an influence on the placements of the positives below it. Influences are
taken to first order, as in the infinitesimal jackknife (Jaeckel 1972; Efron 1982, chapter 6). The two moves
multiply the metric's odds, which keeps it in range and gives it its skew. That last step is our own.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.ranking import Placement, Steps


@dataclass(frozen=True)
class PlacementSums:
    placement: Placement
    # (group): what the positives earn, which the estimate is made from.
    exact: FloatArray
    # (group, estimate then replicates)
    negatives: FloatArray
    positives: FloatArray
    earned: FloatArray
    influence: FloatArray
    # (group, class, top or bottom): the influence of one more case at that end of the scale.
    end_influences: FloatArray
    # (group, class): how much too narrow the replicates of so few units are.
    widening: FloatArray

    def smoothed(self, pseudo: FloatArray) -> FloatArray:
        """The mean placement, given pseudo-rows by (group, class, top or bottom, replicate)."""
        positives, pseudo = self.positives[:, :1], pseudo * self.placement.SMOOTHING
        nothing, negatives = np.zeros_like(positives), self.negatives[:, :1]
        # What the last place earns. It is undefined for a metric that needs negatives, where there are none.
        least = self.placement.of(Steps(nothing, nothing, positives, negatives, positives, negatives))
        totals = np.array([self.earned[:, :1], self.exact[:, None]])
        mean, estimate = np.where(np.isnan(least), np.nan, ratio(totals, positives).clip(0, 1))
        influences = self.end_influences * ratio(1, positives[..., None])
        up = np.nan_to_num(ratio(np.maximum(influences, 0), 1 - mean[..., None]))
        down = np.nan_to_num(ratio(np.maximum(-influences, 0), mean[..., None]))
        raised, lowered = (np.einsum("gce,gcer->gr", rates, pseudo) for rates in (up, down))
        own = (self._resampled(mean) + raised) / (1 + raised + lowered)

        # A positive pseudo-row earns all at the top, and the least at the bottom.
        top, bottom, real = pseudo[:, 1, 0], pseudo[:, 1, 1], self.positives[:, 1:]
        replicates = ratio(own * real + top + bottom * least, real + top + bottom)
        return np.hstack([estimate, replicates])

    def _resampled(self, mean: FloatArray) -> FloatArray:
        direct = np.clip(ratio(self.earned[:, 1:], self.positives[:, 1:]), 0, 1)
        shift = self.influence[:, 1:] * ratio(1, self.positives[:, :1])
        if self.placement.IS_BY_SHARE:
            shift *= ratio(self.negatives[:, :1], self.negatives[:, 1:])
        indirect = np.clip(mean + shift, 1e-12, 1 - 1e-12)
        right, wrong = direct * indirect * (1 - mean), (1 - direct) * (1 - indirect) * mean
        if (self.widening > 1).any():
            own, others = self.widening[:, 1:] - 1, self.widening[:, :1] - 1
            with np.errstate(all="ignore"):
                right *= (direct / mean) ** own * (indirect / mean) ** others
                wrong *= ((1 - direct) / (1 - mean)) ** own * ((1 - indirect) / (1 - mean)) ** others
        return np.where((mean > 1e-12) & (mean < 1 - 1e-12), ratio(right, right + wrong), mean)
