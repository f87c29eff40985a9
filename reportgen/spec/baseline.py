"""The baseline that `time` names: a dataset, or a stretch of periods."""

from collections.abc import Iterator
from datetime import date

from reportgen.clock import today
from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.groups import BaselineSpan, Time
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import did_you_mean, listed, quoted
from reportgen.spec.period_names import count_periods, period_name, read_period

MOST_PERIODS_AHEAD = 12
"""Alarms pass while the baseline is being collected, so one in the wrong year would silence them."""
_HERE: Location = ("time", "baseline")


def period_length(spec: Spec) -> str:
    """What periods are named by: stored runs by their day."""
    return spec.time.by if spec.time and spec.time.column else "day"


def example_period(spec: Spec) -> str:
    return period_name(date(2026, 3, 14), period_length(spec))


def baseline_days(spec: Spec) -> tuple[date | None, date | None]:
    """The baseline's first and last day, each if the spec states it."""
    baseline = spec.time.baseline if spec.time else None
    if baseline is None or (isinstance(baseline, str) and baseline in spec.datasets):
        return None, None
    names = (None, baseline) if isinstance(baseline, str) else (baseline.first, baseline.last)
    first, last = (read_period(name or "") for name in names)
    return (first.start if first else None), (last.end if last else None)


def settle_baseline(spec: Spec, time: Time) -> Iterator[SpecFault]:
    """Spell the baseline's periods as their rows' keys do."""
    baseline, by = time.baseline, period_length(spec)
    if isinstance(baseline, BaselineSpan):
        yield from _settle_span(spec, baseline)
    elif baseline and baseline not in spec.datasets:
        if span := read_period(baseline):
            time.baseline = period_name(span.end, by)
        else:
            message = f"{quoted(baseline)} is neither a dataset nor a period"
            mend = f"Name one of {listed(spec.datasets)}, or a period such as {example_period(spec)}."
            mend = did_you_mean(baseline, spec.datasets) + mend
            yield SpecFault(_HERE, message, mend, (("datasets", baseline),))


def check_baseline_is_near(spec: Spec) -> Iterator[SpecFault]:
    """Stored runs have no length of their own, so theirs is counted in weeks."""
    first, last = baseline_days(spec)
    end, as_of = last or first, spec.as_of or today()
    by = spec.time.by if spec.time and spec.time.column else "week"
    if end and count_periods(as_of, end, by) - 1 > MOST_PERIODS_AHEAD:
        message = f"the baseline lasts until {end}, over {MOST_PERIODS_AHEAD} {by}s after {as_of}"
        yield SpecFault(_HERE, message, "Check its year: no alarm can ring until it has ended.")


def _settle_span(spec: Spec, baseline: BaselineSpan) -> Iterator[SpecFault]:
    by, example = period_length(spec), example_period(spec)
    if not baseline.first and not baseline.last:
        yield SpecFault(_HERE, "the baseline names no period", f"Write {{from: {example}}}.")
    first, last = (read_period(name or "") for name in (baseline.first, baseline.last))
    for key, written, span in (("from", baseline.first, first), ("to", baseline.last, last)):
        if written and not span:
            yield SpecFault(
                (*_HERE, key), f"{quoted(written)} is not a period", f"Write one such as {example}."
            )
    if first and last and first.start > last.end:
        yield SpecFault(_HERE, "the baseline's `from` is after its `to`", "Exchange them.")
    if first:
        baseline.first = period_name(first.start, by)
    if last:
        baseline.last = period_name(last.end, by)
