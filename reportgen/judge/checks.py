"""Judging the spec's checks against the rows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from reportgen.results import Results
from reportgen.results.checks import WORST_FIRST, CheckResult, Verdict
from reportgen.results.groups import SliceInfo
from reportgen.results.rows import Key, Row, by_key
from reportgen.results.timeline import Period
from reportgen.spec.check_scope import EVERY_SLICE
from reportgen.spec.models import CROSS, Check
from reportgen.spec.names import value_key
from reportgen.stats.intervals import z_for
from reportgen.stats.metrics import Metric
from reportgen.stats.tasks import TASKS

Z_OF_POWER = 0.8416
"""The rows suggested settle a check four times in five."""
ABSURD_GROWTH = 100
NOTHING_TO_COMPARE = "there is nothing yet to compare with"


def worst(verdicts: Iterable[Verdict]) -> Verdict | None:
    return min(verdicts, key=WORST_FIRST.index, default=None)


def names_slice(written: str | None, info: SliceInfo) -> bool:
    """Whether a check's `slice` is this one.

    Its columns are spelt as the spec's; values match as classes do.
    """
    if written in (None, info.key, f"{info.column}={EVERY_SLICE}"):
        return written is not None
    rest, own = f"{CROSS}{written}", info.crossed or {info.column: info.value}
    for column, value in reversed(own.items()):
        rest, found, given = rest.rpartition(f"{CROSS}{column}=")
        if not found or value_key(given) != value_key(value):
            return False
    return not rest


def judge_checks(checks: Iterable[Check], results: Results) -> list[CheckResult]:
    """Also marks each period with what the checks on periods make of it."""
    judge = _Judge(results)
    return [result for check in checks for result in judge.results_of(check)]


class _Judge:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._table = cache(self._index)
        self._period_rows = cache(results.period_rows)

    def results_of(self, check: Check) -> Iterator[CheckResult]:
        assert check.dataset is not None
        assert check.model is not None
        key = Key(
            check.metric, check.dataset, check.model, check.threshold, check.versus, None, check.class_name
        )
        dataset = next(info for info in self._results.datasets if info.name == check.dataset)
        if check.period:
            yield self._over_time(check, key._replace(versus=check.since))
        elif check.since:
            yield self._judged(check, "gaps", key._replace(versus=check.since))
        elif column := check.gap or check.ratio:
            yield self._judged(
                check, "slice_gaps" if check.gap else "slice_ratios", key._replace(slice=column)
            )
        elif check.slice:
            named = [
                i for i in self._results.slices if i.dataset == dataset.name and names_slice(check.slice, i)
            ]
            for info in named:
                yield self._judged(check, "metrics", key._replace(slice=info.key), info.rows)
            if not named:
                absent = "the slice is absent from this run, or too small to show"
                yield self._judged(check, "metrics", key._replace(slice=check.slice), absent=absent)
        elif key in self._table("fold_means"):
            yield self._judged(check, "fold_means", key)
        else:
            yield self._judged(check, "metrics", key, dataset.rows)

    def _index(self, table: str) -> Mapping[Key, Row]:
        return self._results.by_key if table == "metrics" else by_key(getattr(self._results, table))

    def _judged(
        self, check: Check, table: str, key: Key, rows: int = 0, absent: str = "it was not measured"
    ) -> CheckResult:
        return self._result(
            check, table, self._table(table).get(key) or Row(**key._asdict(), note=absent), rows
        )

    def _result(self, check: Check, table: str, row: Row, rows: int = 0) -> CheckResult:
        results, verdict = self._results, _verdict(check, row)
        is_training = any(info.role == "train" for info in results.datasets if info.name == row.dataset)
        cuts = (cut for cut in results.cuts if (cut.dataset, cut.threshold) == (row.dataset, row.threshold))
        return CheckResult(
            row=row,
            min=check.min,
            max=check.max,
            judge=check.judge,
            table=table,
            verdict=verdict,
            name=check.name,
            note=check.note,
            level=check.level,
            optimistic=is_training or any(cut.optimistic for cut in cuts),
            rows_to_settle=_rows_to_settle(check, row, self._metric(check), rows, results.settings.confidence)
            if verdict == "inconclusive" and rows
            else None,
        )

    def _metric(self, check: Check) -> Metric:
        return TASKS[self._results.task].metric(check.metric, check.class_name)

    def _over_time(self, check: Check, key: Key) -> CheckResult:
        timeline, metric = self._results.timeline, self._metric(check)
        table = "changes" if check.since else "metrics"
        periods = timeline.periods if timeline else []
        if check.period == "latest":
            # A run that fills in the past keeps its verdict, so it is not judged by what came after it.
            own = [
                index for index, period in enumerate(periods) if period.run == len(self._results.history) - 1
            ]
            periods = periods[: own[0] + 1] if own else periods
        periods = [period for period in periods if _can_judge(period, metric, check)]
        rows = [self._row_of(period, table, key) for period in periods]
        verdicts = [_verdict(check, row) for row in rows]
        if timeline and timeline.column:
            for period, row, verdict in zip(periods, rows, verdicts, strict=True):
                if row.value is not None:
                    period.verdict = worst([verdict, period.verdict or "pass"])
        places = [index for index, period in enumerate(periods) if check.period in ("latest", period.name)]
        if not places:
            absent = (
                "no period has half its labels"
                if check.period == "latest"
                else "the period is absent, too small, or has under half its labels"
            )
            name = f"{timeline.column or 'run'}={check.period}" if timeline else check.period
            return self._result(check, table, Row(**key._replace(slice=name)._asdict(), note=absent))
        first = last = places[-1]
        result = self._result(check, table, rows[last], 0 if check.since else periods[last].rows)
        if result.verdict != "pass" and rows[last].value is not None:
            # A period that got by only for its wide interval does not end the run of failures.
            by_estimate = check.model_copy(update={"judge": "estimate"})
            while first and (
                verdicts[first - 1] == result.verdict or _verdict(by_estimate, rows[first - 1]) == "fail"
            ):
                first -= 1
            result.since = periods[verdicts.index(result.verdict, first)].key
        return result

    def _row_of(self, period: Period, table: str, key: Key) -> Row:
        key = key._replace(slice=period.key)
        found = self._table(table).get(key)
        if table == "metrics" and period.run is not None:
            stored = self._period_rows().get((period.key, key.metric))
            found = stored and replace(stored, **key._asdict())
        elif table == "metrics" and key.metric == "rows" and not period.is_shown:
            found = Row(**key._asdict(), value=period.rows)
        return found or Row(
            **key._asdict(), note=NOTHING_TO_COMPARE if table == "changes" else "it was not measured"
        )


def _can_judge(period: Period, metric: Metric, check: Check) -> bool:
    # A period with next to no rows is just what a bound on the rows is for.
    if metric.id == "rows" and not check.since:
        return True
    return period.state == "judged" or (period.is_shown and not metric.needs_labels)


def _limits(check: Check) -> tuple[float, float]:
    """The bounds, with room for rounding: 0.1 + 0.2 must meet `max: 0.3`."""
    low, high = -math.inf if check.min is None else check.min, math.inf if check.max is None else check.max
    return low - abs(low) * 1e-12, high + abs(high) * 1e-12


def _verdict(check: Check, row: Row) -> Verdict:
    lower, upper = row.lower, row.upper
    if check.judge == "estimate" or (check.judge == "alarm" and lower is None and upper is None):
        lower = upper = row.value
    low, high = _limits(check)
    if (upper is not None and upper < low) or (lower is not None and lower > high):
        return "fail"
    is_met = lower is not None and upper is not None and low <= lower and upper <= high
    return "pass" if is_met or check.judge == "alarm" else "inconclusive"


def _rows_to_settle(check: Check, row: Row, metric: Metric, rows: int, confidence: float) -> int | None:
    """The rows at which the interval would most likely be clear of the bounds, to two digits."""
    if row.value is None or row.lower is None or row.upper is None:
        return None
    shrinkage = 1.0
    for bound in (check.min, check.max):
        if bound is not None and row.lower <= bound <= row.upper:
            if math.isclose(bound, row.value, rel_tol=1e-9):
                return None
            # A lopsided interval evens out as it narrows, so its short side shrinks more slowly.
            reach = max(
                abs((row.lower if bound < row.value else row.upper) - row.value), (row.upper - row.lower) / 2
            )
            shrinkage = max(shrinkage, reach / abs(bound - row.value))
    # An interval narrows with the root of the rows; one that starts at the end of the range, with the rows.
    # The new estimate will vary too, and half the time it would fall short of an interval that only just
    # fits.
    at_end = row.versus is None and row.value in metric.bounds
    growth = shrinkage ** (1 if at_end else 2) * (1 + Z_OF_POWER / z_for(confidence)) ** 2
    if growth > ABSURD_GROWTH:
        return None
    unit = 10 ** max(int(math.log10(rows * growth)) - 1, 0)
    return math.ceil(rows * growth / unit) * unit
