"""Periods as a series, be they of a time column or stored runs: the baseline, and the latest of them."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from reportgen.results.groups import BASELINE
from reportgen.results.rows import Row
from reportgen.results.timeline import Period, Timeline
from reportgen.stats.alarm import lasting_step
from reportgen.stats.arrays import BoolArray
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import BINARY
from reportgen.stats.series import Excess, Series

LONGEST_BASELINE = 12
"""So that a lasting fault does not become the norm."""
LEAST_STEP = 0.02
"""Of AUC or balanced accuracy. A smaller step down leaves the default baseline as it is."""
AT_BASELINE_PREVALENCE = ("precision", "accuracy")


def mark_baseline(timeline: Timeline, first: date | None, last: date | None) -> None:
    """Mark the periods between these days, or by default the first third from `first` on; and the latest."""
    for period in timeline.periods:
        period.is_before_baseline = first is not None and period.end < first.isoformat()
    shown = [period for period in timeline.periods if period.is_shown]
    timeline.latest = next((period.key for period in shown[::-1] if period.state == "judged"), None)
    timeline.newest = shown[-1].key if shown else None
    if timeline.baseline_dataset:
        return
    candidates = [period for period in shown if not period.is_before_baseline]
    stated = [period for period in candidates if last and period.end <= last.isoformat()]
    for period in stated if last else _first_third(candidates):
        period.in_baseline = True


def _first_third(periods: list[Period]) -> list[Period]:
    """Those from before labels began to arrive, and runs that repeat another's data, do not count."""
    start = next((index for index, period in enumerate(periods) if period.state == "judged"), 0)
    counted = [index for index, period in enumerate(periods) if index >= start and not period.is_repeat]
    count = min(math.ceil(len(counted) / 3), LONGEST_BASELINE)
    return periods[: counted[count - 1] + 1] if counted else periods[:1]


def usual_periods(timeline: Timeline) -> BoolArray:
    """Those that show how much periods differ when all is well: the baseline's, or else the first third."""
    if timeline.baseline_dataset:
        first = {period.key for period in _first_third([p for p in timeline.periods if p.is_shown])}
        return np.array([period.key in first for period in timeline.periods])
    return np.array([period.in_baseline for period in timeline.periods])


def stop_before_a_step_down(
    timeline: Timeline, separation: Series, between_days: Excess | None, confidence: float
) -> None:
    """Shorten a default baseline, so that an early fault is not taken for the norm."""
    periods, members = timeline.periods, np.flatnonzero(usual_periods(timeline))
    is_judged = np.array([period.state == "judged" and not period.is_before_baseline for period in periods])
    count = int(members.max(initial=-1)) + 1
    step = lasting_step(separation.only(is_judged), count, LEAST_STEP, confidence, between_days)
    if step is not None:
        timeline.step_down = periods[step].key
        for period in periods[step:]:
            period.in_baseline = False


def allowed_age(days: Sequence[int], least: float) -> float:
    """Twice the third longest gap between these days, so that weekends count and one outage does not."""
    gaps = np.sort(np.diff(days))
    return max(least, 2.0 * int(gaps[-3]) if len(gaps) >= 3 else 0)


def add_prevalence_effects(timeline: Timeline, rows: Mapping[tuple[str, str], Row]) -> None:
    """Give each period its precision and accuracy, had its prevalence stayed the baseline's."""

    def value(key: str, metric: str) -> float:
        row = rows.get((key, metric))
        return math.nan if row is None or row.value is None else row.value

    periods = [period for period in timeline.periods if period.state == "judged"]
    caught, cleared = (
        np.array([value(p.key, metric) for p in periods]) for metric in ("sensitivity", "specificity")
    )
    counts = Counts(caught, 1 - cleared, 1 - caught, cleared).at_prevalence(value(BASELINE, "prevalence"))
    for metric in AT_BASELINE_PREVALENCE:
        for period, found in zip(periods, BINARY[metric].compute(counts).tolist(), strict=True):
            if math.isfinite(found):
                period.at_baseline_prevalence[metric] = found
