"""Periods as a series, be they of a time column or stored runs: the baseline, the latest, and the changes."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.measure.estimates import Estimate, RowMaker
from reportgen.measure.measure import Keys, group_differences
from reportgen.results import Results
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.rows import Row
from reportgen.results.timeline import Period, Timeline
from reportgen.spec.period_names import read_period
from reportgen.stats.arrays import BoolArray
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import BINARY

LONGEST_BASELINE = 12
"""So that a lasting fault does not become the norm."""
AT_BASELINE_PREVALENCE = ("precision", "accuracy")


def settle(timeline: Timeline, baseline: str | None, datasets: Sequence[str]) -> None:
    """Mark the baseline and the latest periods. `baseline` is the spec's: a dataset, or its last period."""
    shown = [period for period in timeline.periods if period.is_shown]
    for period in shown:
        period.state = "judged" if (period.labelled_share or 0) >= 1 / 2 and not period.counted_in else "thin"
    last = read_period(baseline or "")
    if baseline in datasets:
        timeline.baseline_dataset = baseline
    elif last:
        for period in shown:
            period.in_baseline = period.end <= last.end.isoformat()
    else:
        # Periods from before labels began to arrive could not make a baseline on their own.
        start = next((index for index, period in enumerate(shown) if period.state == "judged"), 0)
        for period in shown[: start + min(math.ceil((len(shown) - start) / 3), LONGEST_BASELINE)]:
            period.in_baseline = True
    timeline.latest = next((period.key for period in shown[::-1] if period.state == "judged"), None)
    timeline.newest = shown[-1].key if shown else None


def in_baseline(timeline: Timeline, keys: Keys) -> BoolArray:
    members = {period.key for period in timeline.periods if period.in_baseline}
    return np.array([key in members for key in keys], bool)


def after_baseline(timeline: Timeline, keys: Keys) -> Keys:
    later = {period.key for period in timeline.periods if period.is_shown and not period.in_baseline}
    return [key if key in later else None for key in keys]


def change_rows(
    timeline: Timeline,
    keys: Keys,
    own: Sequence[Estimate],
    baseline: Sequence[Estimate],
    maker: RowMaker,
    *,
    paired: bool,
    **where: str | None,
) -> Iterator[Row]:
    """`own` is by group in the order of time, and has its limits.

    `paired` says if `baseline` has its weights.
    """
    found = group_differences(own, baseline, "(in the baseline)", paired=paired)
    yield from maker.rows(found, after_baseline(timeline, keys), versus=BASELINE, **where)
    periods = {period.key for period in timeline.periods}
    places = [index for index, key in enumerate(keys) if key in periods]
    if len(places) > 1:
        later, earlier = ([estimate.of_group(side) for estimate in own] for side in (places[1:], places[:-1]))
        paired = any(estimate.replicates is not None for estimate in own)
        found = group_differences(later, earlier, "(in the previous period)", paired=paired)
        yield from maker.rows(found, [keys[index] for index in places[1:]], versus=PREVIOUS, **where)


def add_prevalence_effects(results: Results) -> None:
    """What each period's precision and accuracy would be, had its prevalence stayed the baseline's."""
    assert results.timeline
    rows = results.period_rows()

    def value(key: str, metric: str) -> float:
        row = rows.get((key, metric))
        return math.nan if row is None or row.value is None else row.value

    periods: list[Period] = [period for period in results.timeline.periods if period.state == "judged"]
    caught, cleared = (
        np.array([value(p.key, metric) for p in periods]) for metric in ("sensitivity", "specificity")
    )
    counts = Counts(caught, 1 - cleared, 1 - caught, cleared).at_prevalence(value(BASELINE, "prevalence"))
    for metric in AT_BASELINE_PREVALENCE:
        for period, found in zip(periods, BINARY[metric].compute(counts).tolist(), strict=True):
            if math.isfinite(found):
                period.at_baseline_prevalence[metric] = found
