"""Judging the spec's checks against the rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial

import numpy as np

from reportgen.judge.bounds import result_of, rows_to_settle, verdict_of, worst
from reportgen.judge.checks_over_time import CheckOverTime
from reportgen.judge.doubts import doubted
from reportgen.results import Results
from reportgen.results.checks import CheckResult, Reason, Verdict
from reportgen.results.groups import BLANK, SMALL, SliceInfo
from reportgen.results.intervals import intervals_of, with_figures
from reportgen.results.rows import Key, Row, by_key
from reportgen.spec.check_scope import EVERY, names_slice
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.groups import CROSS, Time
from reportgen.spec.keys.top_level import Spec
from reportgen.stats.disparity import disparities
from reportgen.stats.tasks import TASKS


def judge_checks(spec: Spec, results: Results) -> list[CheckResult]:
    """Also marks each period of a time column with what the checks on periods make of it."""
    judge = _Judge(results, spec.time or Time())
    found = [result for check in spec.checks for result in judge.results_of(check)]
    if results.timeline and results.timeline.column:
        for period in results.timeline.periods:
            marks = judge.marks[period.key]
            verdict = worst(filter(None, marks))
            period.verdict = None if verdict == "pass" and None in marks else verdict
    return found


class _Judge:
    def __init__(self, results: Results, time: Time) -> None:
        self._results, self._time = results, time
        self._table = cache(self._index)
        self.marks: dict[str, list[Verdict | None]] = defaultdict(list)

    def results_of(self, check: Check) -> Iterator[CheckResult]:
        """One for each class and slice that the check names."""
        results = self._results
        classes = results.classes if check.class_name == EVERY else [check.class_name]
        slices = [i for i in results.slices if i.dataset == check.dataset and names_slice(check.slice, i)]
        among = len(classes) * max(len(slices), 1)
        for name in classes:
            own = check.model_copy(update={"class_name": name})
            key = Key(
                check.metric, str(check.dataset), str(check.model), check.threshold, check.versus, None, name
            )
            if check.slice and not slices:
                yield self._judged(own, "metrics", key._replace(slice=check.slice), absent="no_slice")
                continue
            for info in slices if check.slice else (None,):
                result = self._result(own, key._replace(slice=info.key if info else None), info, among)
                result.optimistic = self._is_optimistic(result.row)
                yield doubted(result, own, results, partial(verdict_of, own))
            for gone in self._slices_gone(check):
                result = self._judged(own, "metrics", key._replace(slice=gone), absent="no_slice")
                yield result.model_copy(update={"details": {"is_gone": True}})

    def _slices_gone(self, check: Check) -> list[str]:
        """For `column=*`: the slices that every run of the baseline had, and this one lacks."""
        results, (column, _, value) = self._results, (check.slice or "").rpartition("=")
        periods = results.timeline.periods if results.timeline and check.period and value == EVERY else []
        runs = [results.history[p.run] for p in periods if p.run is not None and p.in_baseline]
        earlier = [set(keys) for run in runs if (keys := run.slices.get(check.metric))]
        unnamed = {f"{column}={name}" for name in (SMALL, BLANK)}
        gone = set.intersection(*earlier or [set()]) - unnamed - {info.key for info in results.slices}
        return sorted(key for key in gone if key.startswith(f"{column}=") and CROSS not in key)

    def _result(self, check: Check, key: Key, info: SliceInfo | None, among: int) -> CheckResult:
        dataset = next(each for each in self._results.datasets if each.name == check.dataset)
        if check.period:
            return self._over_time(check, key, among)
        if check.since:
            return self._judged(check, "gaps", key._replace(versus=check.since), dataset.rows)
        if check.gap or check.ratio:
            return self._disparity(check, key, dataset.rows)
        if key in self._table("fold_means"):
            return self._judged(check, "fold_means", key)
        result = self._judged(check, "metrics", key, info.rows if info else dataset.rows)
        if check.judge == "alarm" and result.row.value is None and self._is_no_label_due():
            result.verdict, result.reason = "pass", "not_due"
        return result

    def _index(self, table: str) -> Mapping[Key, Row]:
        return self._results.by_key if table == "metrics" else by_key(getattr(self._results, table))

    def _judged(
        self, check: Check, table: str, key: Key, rows: int = 0, absent: Reason = "undefined"
    ) -> CheckResult:
        note = "it was not measured" if absent == "undefined" else None
        result = result_of(
            check, table, self._table(table).get(key) or Row(**key._asdict(), note=note), absent
        )
        if result.reason == "too_wide":
            metric = TASKS[self._results.task].metric(check.metric, check.class_name)
            result.rows_to_settle = rows_to_settle(
                check, result.row, metric, rows, self._results.settings.confidence
            )
        return result

    def _over_time(self, check: Check, key: Key, among: int) -> CheckResult:
        timeline = self._results.timeline
        if timeline is None:
            table = "changes" if check.since else "metrics"
            return self._judged(check, table, key._replace(slice=check.period), absent="no_period")
        metric = TASKS[self._results.task].metric(check.metric, check.class_name)
        over_time = CheckOverTime(check, metric, key, self._results, timeline, self._time, self._table, among)
        if check.level == "error" and timeline.column:
            for period, mark in over_time.marks().items():
                # Among many slices or classes, one is nearly always beyond a bound by chance.
                if among == 1 or mark == "fail":
                    self.marks[period].append(mark)
        return over_time.result()

    def _disparity(self, check: Check, key: Key, rows: int) -> CheckResult:
        """A gap or ratio is over the named slices. It cannot pass if the rows with no name would break it."""
        results, column = self._results, check.gap or check.ratio
        table = "slice_gaps" if check.gap else "slice_ratios"
        result = self._judged(check, table, key._replace(slice=column), rows)
        named, blank = list[Row](), list[Row]()
        for info in (i for i in results.slices if (i.dataset, i.column) == (key.dataset, column)):
            row, values = (
                results.by_key.get(key._replace(slice=info.key)),
                {info.value, *info.crossed.values()},
            )
            if row is None or row.value is None or values & {SMALL, BLANK}:
                result.left_out.append(info.key)
            if row and row.value is not None and SMALL not in values:
                (blank if BLANK in values else named).append(row)
        if result.verdict != "pass" or not blank:
            return result
        bounds = TASKS[results.task].metric(check.metric, check.class_name).bounds
        found = disparities(intervals_of(named + blank)[None], bounds, results.settings.confidence)
        with_blank = with_figures(result.row, found[bool(check.ratio)][0])
        if verdict_of(check.model_copy(update={"judge": "alarm"}), with_blank) == "fail":
            middle = np.median([row.value for row in named])
            result.verdict, result.reason = "inconclusive", "blank_slice"
            result.evidence = {
                "blank": max(blank, key=lambda row: abs(row.value - middle)),
                "with_blank": with_blank,
            }
        return result

    def _is_optimistic(self, row: Row) -> bool:
        results = self._results
        is_training = any(info.role == "train" for info in results.datasets if info.name == row.dataset)
        cuts = (cut for cut in results.cuts if (cut.dataset, cut.threshold) == (row.dataset, row.threshold))
        return is_training or any(cut.optimistic for cut in cuts)

    def _is_no_label_due(self) -> bool:
        timeline = self._results.timeline
        if not (timeline and self._time.labels_after) or self._results.headline_dataset.rows:
            return False
        return all(period.awaits_labels for period in timeline.periods)
