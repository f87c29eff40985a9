"""How far each model is ahead of the baselines.

A baseline's accuracy, cost and Brier score move with the sample's prevalence just as the model's do,
so only a paired interval can say which is better.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from reportgen.measure.contrasts.baselines import base_rate_squared_error, flag_rates
from reportgen.measure.estimates import Estimate, contrast, measured
from reportgen.measure.figures import Figures
from reportgen.measure.plan import Plan
from reportgen.stats.metrics import BINARY

FLAG_ALL = "flag_all"


class Lead(NamedTuple):
    baseline: str
    threshold: str | None
    differences: list[Estimate]


def leads_of_two_classes(figures: Figures, plan: Plan) -> Iterator[Lead]:
    metrics = [metric for metric in plan.call_metrics if metric.id in ("accuracy", "cost")]
    for threshold, calls in figures.calls.items():
        counts, own = calls.counts, measured(metrics, calls.counts, calls.note)
        rates = flag_rates(counts.negatives[0], counts.positives[0])
        for baseline in ("charlatan", "contrarian"):
            blind = counts.at_random(rates[baseline])
            yield _lead(baseline, threshold, own, measured(metrics, blind))
    yield from leads_over_flagging_all(figures)
    if sums := figures.forecasts:
        flat = replace(sums, squared_error=base_rate_squared_error(sums.cases - sums.observed, sums.observed))
        yield _lead("base_rate", None, measured([BINARY["brier"]], sums), measured([BINARY["brier"]], flat))


def leads_over_flagging_all(figures: Figures) -> Iterator[Lead]:
    """In net benefit, at each cut on probabilities. The lead over flagging none is the net benefit itself."""
    for threshold, calls in figures.calls.items():
        if metrics := [metric for metric in calls.metrics if metric.id == "net_benefit"]:
            own, blind = (
                measured(metrics, each, calls.note) for each in (calls.counts, calls.counts.at_random(1))
            )
            yield _lead(FLAG_ALL, threshold, own, blind)


def leads_in_accuracy(by_threshold: Mapping[str | None, list[Estimate]]) -> Iterator[Lead]:
    """Over the charlatan, whose accuracy is the no-information rate."""
    for threshold, found in by_threshold.items():
        estimates = {estimate.metric.id: estimate for estimate in found}
        yield _lead("charlatan", threshold, [estimates["accuracy"]], [estimates["no_information_rate"]])


def _lead(baseline: str, threshold: str | None, own: list[Estimate], blind: list[Estimate]) -> Lead:
    pairs = zip(own, blind, strict=True)
    return Lead(baseline, threshold, [contrast(*pair, "(for the baseline)", paired=True) for pair in pairs])
