"""The tables behind the charts of a ranking: ROC, its band, and the sweep over cuts."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.measure.curves.published_cuts import PublishedCuts
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.estimates import series
from reportgen.measure.plan import Plan
from reportgen.results.curves import Band, Curves, Series
from reportgen.stats.arrays import FloatArray, remainder
from reportgen.stats.binning import edges_of_cuts
from reportgen.stats.bootstrap import percentile_interval
from reportgen.stats.counts import Counts
from reportgen.stats.curve_resampling import CurveResampler, sensitivity_at
from reportgen.stats.metrics import BINARY
from reportgen.stats.pseudo_rows import RANKING_MASS

# False positive rates for the ROC band, closer together on the left, where the curve is steep.
BAND_RATES = np.linspace(0, 1, 61) ** 2
CELLS = ("tp", "fp", "fn", "tn")
SWEPT = (
    *CELLS,
    "sensitivity",
    "specificity",
    "fpr",
    "precision",
    "npv",
    "accuracy",
    "balanced_accuracy",
    "f1",
)


def table_of(counts: Counts, metrics: tuple[str, ...]) -> dict[str, Series]:
    return {id: series(BINARY[id].compute(counts)) for id in metrics}


def sweep_curves(
    dataset: str,
    model: str,
    plan: Plan,
    scores: ScoreTally,
    cuts: Mapping[str, float],
    published: PublishedCuts,
    amounts: FloatArray | None,
) -> Curves:
    """Every knot and published cut. `cuts` are the spec's, as keys.

    With costs that are columns, `amounts` is the cost of the rows flagged, by (class, boundary).
    """
    edges = edges_of_cuts(list(cuts.values()), scores.order.precision, plan.inclusive)
    stated = {
        name: (boundary, cut)
        for (name, cut), boundary in zip(cuts.items(), scores.boundaries(edges).tolist(), strict=True)
        if not np.isnan(cut)
    }
    others = {*scores.knots[1:-1].tolist(), *published.keys} - {boundary for boundary, _ in stated.values()}
    # (boundary, key), where an infinite key is not shown.
    points = sorted(
        {(0, -np.inf), (len(scores.rows), np.inf), *stated.values()}
        | {(boundary, published.keys.get(boundary, np.inf)) for boundary in others}
    )
    boundaries, keys = zip(*points, strict=True)

    def counts_from(flagged: FloatArray) -> Counts:
        above = flagged[:, boundaries]
        return Counts.of(np.stack([above, remainder(flagged[:, -1:], above)], axis=1), **plan.costs)

    counts = replace(counts_from(scores.flagged), amounts=None if amounts is None else counts_from(amounts))
    sign = plan.targets[model].sign
    cutoffs: Series = [key * sign + 0.0 if math.isfinite(key) else None for key in keys]
    return Curves(
        dataset=dataset,
        model=model,
        sweep={"cutoff": cutoffs} | table_of(counts, (*SWEPT, "cost") if plan.spec.costs else SWEPT),
        cut_positions={name: points.index(point) for name, point in stated.items()},
    )


def roc_band(tally: FloatArray, resampling: CurveResampler, confidence: float) -> Band:
    """From a tally by (bucket, class, stretch between knots)."""
    replicates = resampling.map(tally, RANKING_MASS, partial(sensitivity_at, BAND_RATES))
    fp, tp = np.pad(tally.sum(axis=0).cumsum(axis=-1), [(0, 0), (1, 0)])
    curve = np.interp(BAND_RATES, fp / fp[-1], tp / tp[-1])
    lower, upper = np.clip(percentile_interval(curve, replicates.T, confidence), 0, 1).round(6).tolist()
    return Band(fpr=BAND_RATES.round(6).tolist(), lower=lower, upper=upper)
