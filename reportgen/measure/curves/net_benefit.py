"""Decision curves: net benefit against the risk at which acting is worthwhile."""

from typing import NamedTuple

import numpy as np

from reportgen.measure.calls import BLOCK_REPLICATES, CutTally
from reportgen.measure.curves.published_cuts import PublishedCuts
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.estimates import series
from reportgen.results.curves import Series
from reportgen.stats.arrays import FloatArray, cache_sized
from reportgen.stats.bootstrap import percentile_interval
from reportgen.stats.counts import Counts, net_benefit
from reportgen.stats.logistic import logit, probability_of
from reportgen.stats.smoothing import Smoother, as_counts

RISKS = 48


class Benefit(NamedTuple):
    """One model's, by risk."""

    value: Series
    lower: Series
    upper: Series


def risks_around(class_weights: FloatArray) -> FloatArray:
    """Round risks on both sides of the prevalence, which is where flagging everyone stops paying."""
    centre = float(logit(class_weights[1] / class_weights.sum()).clip(-25, 25))
    logits = np.linspace(min(centre - 2.5, -1), max(centre + 3, min(centre + 6, 0)), RISKS)
    nearer_end = np.array([float(f"{share:.2g}") for share in probability_of(-np.abs(logits))])
    return np.unique(np.where(logits > 0, (1 - nearer_end).round(15), nearer_end))


def benefit_of_calls(counts: Counts, risks: FloatArray, confidence: float) -> Benefit:
    """Of calls that stay the same at every risk. `counts` hold the estimate and then the replicates."""
    return Benefit(*map(series, _with_interval(counts, risks, confidence)))


def benefit_of_probabilities(
    scores: ScoreTally, published: PublishedCuts, smoother: Smoother, risks: FloatArray, confidence: float
) -> Benefit:
    """With the probabilities cut at each risk, where that is a published cut."""
    shown = np.array([-risk in published.boundaries for risk in risks.tolist()])
    boundaries = np.array([published.boundaries[-risk] for risk in risks[shown].tolist()], dtype=int)
    tally, found = CutTally.of(scores, boundaries), np.full((3, len(risks)), np.nan)
    for block in cache_sized(len(boundaries), max(BLOCK_REPLICATES // smoother.resampler.resamples, 1)):
        places = np.flatnonzero(shown)[block]
        found[:, places] = _with_interval(as_counts(tally.cells(block, smoother)), risks[places], confidence)
    return Benefit(*map(series, found))


def _with_interval(counts: Counts, risks: FloatArray, confidence: float) -> FloatArray:
    """(value or lower or upper, risk)"""
    values = net_benefit(counts, risks[:, None])
    return np.array([values[:, 0], *percentile_interval(values[:, 0], values[:, 1:], confidence)])
