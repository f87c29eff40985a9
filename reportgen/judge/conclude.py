"""From figures to conclusions: the place of this run among earlier ones, its checks and its findings."""

from collections.abc import Sequence

from reportgen.judge.checks import judge_checks, worst
from reportgen.judge.findings.over_time import got_worse
from reportgen.judge.findings.questions import findings_of
from reportgen.measure.sweep import CELLS
from reportgen.measure.time.stored_runs import add_runs, run_of, slice_changes
from reportgen.results import Results
from reportgen.results.checks import CheckResult
from reportgen.results.groups import BASELINE
from reportgen.results.runs import Run
from reportgen.spec.models import Spec
from reportgen.stats.tasks import TASKS

RECENT_RUNS = 31
"""Older runs keep only their change since the baseline."""


def conclude(
    results: Results, spec: Spec, past: Sequence[Run] | None = None, repeated: Run | None = None
) -> Results:
    """The results with their checks, verdict and findings.

    `past` is every earlier run in the order stored, restated ones too; None if no history is kept.
    `repeated` is the stored run whose very figures these are, which `past` leaves out.
    """
    followed = _followed(results, [check.metric for check in spec.checks if check.period])
    if past is not None:
        _place_among([*past, run_of(results)], results, followed)
    results.checks = judge_checks(spec.checks, results)
    results.verdict = worst(check.verdict if check.level == "error" else "pass" for check in results.checks)
    if past is not None:
        _record_verdicts(results)
        _trim_history(results, followed)
    results.findings = findings_of(results)
    return results


def to_store(results: Results) -> Results:
    """A run without what it holds of other runs, which would make a history grow with their square."""
    left_out: dict[str, object] = (
        {} if results.timeline and results.timeline.column else {"timeline": None, "changes": []}
    )
    return results.model_copy(update={"history": [], **left_out})


def reopened(results: Results, past: Sequence[Run] | None = None) -> Results:
    """Stored results made whole: a run among the `past` ones, and with findings if it has none."""
    followed = _followed(results, [check.row.metric for check in results.checks if check.row.slice])
    if past is not None:
        _place_among([*past, run_of(results)], results, followed)
        _trim_history(results, followed)
    elif results.history and not results.timeline:
        _place_among(results.history, results, followed)
    results.findings = results.findings or findings_of(results)
    return results


def _followed(results: Results, checked: Sequence[str]) -> list[str]:
    task = TASKS[results.task]
    trended = (metric.id for metric in task.metrics.shown_in("trend"))
    return [
        results.headline.metric,
        *task.watched,
        *trended,
        *CELLS,
        "rows",
        "labelled_share",
        "answered_share",
        *checked,
    ]


def _place_among(history: list[Run], results: Results, followed: Sequence[str]) -> None:
    """Runs stand for periods, unless a time column gives those."""
    results.history = history
    if results.timeline and results.timeline.column:
        return
    add_runs(results, results.settings.baseline, followed)
    if results.timeline and (finding := got_worse(results)) and finding.answer == "yes":
        results.timeline.slice_changes = slice_changes(
            results, finding.subjects, str(finding.details["since"])
        )


def _record_verdicts(results: Results) -> None:
    now, timeline = results.history[-1], results.timeline
    now.verdict, now.checks = results.verdict, {check.id: check.verdict for check in results.checks}
    periods = [period for period in (timeline.periods if timeline else ()) if period.run is not None]
    if own := [index for index, period in enumerate(periods) if period.run == len(results.history) - 1]:
        periods[own[0]].verdict = results.verdict
        runs = [(period.key, results.history[period.run or 0]) for period in periods[own[0] :: -1]]
        for check in results.checks:
            if check.verdict != "pass" and not (check.row.slice or "").startswith("run="):
                check.since = _unbroken_since(check, runs)


def _unbroken_since(check: CheckResult, newest_first: Sequence[tuple[str, Run]]) -> str | None:
    since = None
    for key, run in newest_first:
        if run.checks.get(check.id) != check.verdict:
            break
        since = key
    return since


def _trim_history(results: Results, followed: Sequence[str]) -> None:
    """The rest of each run stays in its own file."""
    if results.timeline and not results.timeline.column:
        recent = {period.key for period in results.timeline.periods[-RECENT_RUNS:]}
        results.changes = [row for row in results.changes if row.versus == BASELINE or row.slice in recent]
    kept = set(followed)
    results.history = [
        run.model_copy(
            update={
                "metrics": [row for row in run.metrics if row.metric in kept],
                "slices": {},
                "scores": None,
                "checks": {},
            }
        )
        for run in results.history
    ]
