"""From figures to conclusions: the place of this run among earlier ones, its checks and its findings."""

from collections.abc import Sequence
from datetime import date

from reportgen.judge.bounds import worst
from reportgen.judge.checks import judge_checks
from reportgen.judge.findings.over_time import slice_changes
from reportgen.judge.findings.questions import findings_of
from reportgen.measure.curves.sweep import CELLS
from reportgen.measure.time.stored_runs import add_runs, run_of
from reportgen.results import Results
from reportgen.results.groups import BASELINE
from reportgen.results.rows import Row
from reportgen.results.runs import Run
from reportgen.spec.keys.top_level import Spec
from reportgen.stats.tasks import TASKS
from reportgen.stats.volume import data_age

RECENT_RUNS = 31
"""Older runs keep only their change since the baseline."""


def conclude(
    results: Results, spec: Spec, past: Sequence[Run] | None = None, repeated: Run | None = None
) -> Results:
    """The results with their checks, verdict and findings.

    `past` is the earlier runs that stand, in the order stored; None if no history is kept.
    `repeated` is the stored run whose very figures these are, which `past` leaves out.
    """
    followed = _followed(results, [check.metric for check in spec.checks if check.period])
    if past is not None:
        _place_among(
            [*past, run_of(results)], results, followed, spec.time.labels_after if spec.time else None
        )
        _add_age_of_runs(results, repeated)
    results.checks = judge_checks(spec, results)
    results.verdict = worst(check.verdict if check.level == "error" else "pass" for check in results.checks)
    if past is not None:
        _record_verdicts(results, repeated)
    results.findings = findings_of(results)
    _date_checks_as_the_finding(results)
    _keep_what_pages_need(results, followed)
    return results


def to_store(results: Results) -> Results:
    """A run without what it holds of other runs, which would make a history grow with their square."""
    left_out: dict[str, object] = {} if _has_time_column(results) else {"timeline": None, "changes": []}
    return results.model_copy(update={"history": [], **left_out})


def reopened(results: Results, past: Sequence[Run] | None = None) -> Results:
    """Stored results made whole: a run among the `past` ones, and with findings if it has none."""
    followed = _followed(results, [check.row.metric for check in results.checks if check.row.slice])
    if past is not None:
        _place_among([*past, run_of(results)], results, followed)
    elif results.history and not results.timeline:
        _place_among(results.history, results, followed)
    elif results.findings:
        return results
    results.findings = results.findings or findings_of(results)
    _keep_what_pages_need(results, followed)
    return results


def _has_time_column(results: Results) -> bool:
    return bool(results.timeline and results.timeline.column)


def _followed(results: Results, checked: Sequence[str]) -> list[str]:
    task = TASKS[results.task]
    trended = (metric.id for metric in task.metrics.shown_in("trend"))
    counted = ("rows", "labelled_share", "answered_share")
    return [results.headline.metric, *task.watched, *trended, *CELLS, *counted, *checked]


def _place_among(
    history: list[Run], results: Results, followed: Sequence[str], labels_after: float | None = None
) -> None:
    """Runs stand for periods, unless a time column gives those."""
    results.history = history
    if not _has_time_column(results):
        add_runs(results, followed, labels_after or 0)


def _add_age_of_runs(results: Results, repeated: Run | None) -> None:
    timeline = results.timeline
    if timeline is None or timeline.column:
        return
    timeline.newest_day = min(
        timeline.newest_day or results.date, repeated.date if repeated else results.date
    )
    age = data_age(date.fromisoformat(results.date), date.fromisoformat(timeline.newest_day))
    ages = [
        Row(results.headline.dataset, model.name, metric="data_age", value=age) for model in results.models
    ]
    results.rows = [*(row for row in results.rows if row.metric != "data_age"), *ages]
    for look_up in ("by_key", "reported"):
        vars(results).pop(look_up, None)


def _record_verdicts(results: Results, repeated: Run | None) -> None:
    """Earlier runs tell whether a failure is new, and since when a check on the whole has not passed."""
    now, timeline = results.history[-1], results.timeline
    now.verdict, now.checks = results.verdict, {check.id: check.verdict for check in results.checks}
    by_date = sorted(results.history[:-1], key=lambda run: run.date)
    earlier = [run for run in (*by_date, repeated) if run and run.date <= now.date]
    runs = [period for period in (timeline.periods if timeline else ()) if period.run is not None]
    own = next((place for place, period in enumerate(runs) if period.run == len(results.history) - 1), None)
    if own is not None:
        runs[own].verdict = results.verdict
    for check in (check for check in results.checks if check.verdict != "pass"):
        if earlier and check.id in earlier[-1].checks:
            check.is_standing = earlier[-1].checks[check.id] == check.verdict
        if own is not None and not check.period:
            for period in runs[own::-1]:
                if results.history[period.run or 0].checks.get(check.id) != check.verdict:
                    break
                check.since = period.key


def _date_checks_as_the_finding(results: Results) -> None:
    """An alarm and `got_worse` have different bounds, so one may have taken an earlier dip to be over."""
    finding = results.finding("got_worse")
    falls = {
        (part.evidence["baseline"].key._replace(slice=None, versus=BASELINE), part.details.get("slice")): part
        for part in (finding.parts if finding else ())
        if part.id == "got_worse" and part.answer == "yes"
    }
    for check in (check for check in results.checks if check.rang_for):
        fall = falls.get((check.row.key._replace(slice=None), check.within))
        if fall and check.min is not None and (check.row.value or 0) < check.min:
            check.since = str(fall.details["since"])
            check.details["is_gradual"] = bool(fall.details["is_gradual"])


def _keep_what_pages_need(results: Results, followed: Sequence[str]) -> None:
    """The rest of each run stays in its own file, and a slice is published by period only if it fell."""
    timeline, finding, kept = results.timeline, results.finding("got_worse"), set(followed)
    if timeline and timeline.tracks:
        timeline.slice_changes = slice_changes(results, finding) if finding else []
        where = finding.evidence.get("where") if finding else None
        failed = [check for check in results.checks if check.within and check.verdict == "fail"]
        failed.sort(key=lambda check: -abs(check.row.value or 0))
        keys = [check.row.key._replace(slice=check.within, versus=None) for check in failed]
        keys = [where.key._replace(versus=None), *keys] if where else keys
        tracks = {track.baseline.key: track for track in timeline.tracks}
        timeline.tracks = [tracks[key] for key in keys if key in tracks][:1]
    if timeline and not timeline.column:
        recent = {period.key for period in timeline.periods[-RECENT_RUNS:]}
        results.changes = [row for row in results.changes if row.versus == BASELINE or row.slice in recent]
    unneeded: dict[str, object] = {
        "slices": {},
        "scores": None,
        "checks": {},
        "alarms": {},
        "data": [],
        "inputs": None,
    }
    results.input_profiles = {}
    results.history = [
        run.model_copy(update={"metrics": [row for row in run.metrics if row.metric in kept], **unneeded})
        for run in results.history
    ]
