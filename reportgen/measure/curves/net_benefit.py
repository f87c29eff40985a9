"""Decision curves: net benefit against the risk at which acting is worthwhile."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.measure.curves.published_cuts import PublishedCuts
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.estimates import series
from reportgen.results.curves import DecisionCurves, Series
from reportgen.stats.arrays import FloatArray
from reportgen.stats.bootstrap import percentile_interval
from reportgen.stats.counts import Counts, net_benefit
from reportgen.stats.curve_resampling import CurveResampler
from reportgen.stats.logistic import logit, probability_of
from reportgen.stats.pseudo_rows import CALL_MASS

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


def decision_curves(
    dataset: str, class_weights: FloatArray, benefits: Mapping[str, Benefit]
) -> DecisionCurves:
    """`benefits` are by model. One that has no point to show is left out."""
    risks, (negatives, positives) = risks_around(class_weights), class_weights
    flag_all = net_benefit(Counts.of(np.array([[negatives, 0], [positives, 0]]), risk=risks))
    shown = {model: own for model, own in benefits.items() if any(value is not None for value in own.value)}
    return DecisionCurves(
        dataset=dataset,
        risk=risks.tolist(),
        flag_all=flag_all.tolist(),
        models={model: own.value for model, own in shown.items()},
        lower={model: own.lower for model, own in shown.items()},
        upper={model: own.upper for model, own in shown.items()},
    )


def benefit_of_calls(counts: Counts, risks: FloatArray, confidence: float) -> Benefit:
    """Of calls that stay the same at every risk. `counts` hold the estimate and then the replicates."""
    values = net_benefit(replace(counts, risk=risks[:, None]))
    return Benefit(
        *map(series, (values[:, 0], *percentile_interval(values[:, 0], values[:, 1:], confidence)))
    )


def benefit_of_probabilities(
    scores: ScoreTally,
    published: PublishedCuts,
    resampling: CurveResampler,
    risks: FloatArray,
    confidence: float,
) -> Benefit:
    """With the probabilities cut at each risk, where that is a published cut."""
    shown = np.array([-risk in published.boundaries for risk in risks.tolist()])
    boundaries = np.array([published.boundaries[-risk] for risk in risks[shown].tolist()], dtype=int)
    ends = np.unique([0, *boundaries, len(scores.rows)])
    tally, places = scores.between(ends), np.searchsorted(ends, boundaries)

    def at_risks(bins: FloatArray) -> FloatArray:
        """From (..., class, bin), where the first bin is flagged at every risk."""
        running = np.moveaxis(bins.cumsum(axis=-1), -2, 0)
        flagged = running[..., places]
        return net_benefit(
            Counts.of(np.stack([flagged, running[..., -1:] - flagged], axis=1), risk=risks[shown])
        )

    found, values = np.full((3, len(risks)), np.nan), at_risks(np.pad(tally.sum(axis=0), [(0, 0), (1, 1)]))
    found[:, shown] = (
        values,
        *percentile_interval(values, resampling.map(tally, CALL_MASS, at_risks).T, confidence),
    )
    return Benefit(*map(series, found))
