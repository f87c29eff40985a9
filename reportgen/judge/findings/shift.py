"""Whether the headline model's scores have moved."""

import numpy as np

from reportgen.judge.findings.judging import Effects, fault_severity, margin
from reportgen.judge.watching import Watched, onset_of, track_of
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.groups import BASELINE
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Row
from reportgen.stats.drift import without_noise
from reportgen.stats.intervals import Interval
from reportgen.stats.tasks import TASKS

STRICTNESS = 5
"""PSI's χ² is only roughly right in a small period, so its test is run at a fifth of the usual level."""


def scores_shifted(results: Results) -> Finding | None:
    """Have they moved in the newest period since the baseline, or else since the training data?

    A period that is small or unfinished may say yes. Otherwise the one before it answers.
    Evidence: `psi`. Details: `margin`, and for a lasting shift `since`, `is_gradual` and `accept_from`.
    The reason `tiny` or `small` is for a real shift below the margin.
    """
    headline, timeline = results.headline, results.timeline

    def psi_in(rows: list[Row]) -> list[Row]:
        own = (row for row in rows if row.metric == "psi" and row.p_value is not None)
        return [row for row in own if (row.dataset, row.model) == (headline.dataset, headline.model)]

    by_period = {row.slice: row for row in psi_in(results.changes) if row.versus == BASELINE}
    shown = [period for period in (timeline.periods if timeline else ()) if period.is_shown]
    if timeline is None or not shown or shown[-1].key not in by_period:
        return next((_judged(results, row) for row in psi_in(results.gaps)), None)
    leading = timeline.leading(needs_labels=False) or shown[-1]
    finished = [period for period in shown if not period.is_unfinished]
    asked = [shown[-1], leading, *(finished[-1:] if leading.is_unfinished else [])]
    answers = [_judged(results, by_period[p.key], p.is_unfinished) for p in asked if p.key in by_period]
    finding = next((each for each in answers if each.answer == "yes"), answers[-1])
    if finding.answer == "yes":
        track = track_of(finding.evidence["psi"], [by_period.get(period.key) for period in timeline.periods])
        watch = Watched(results, track, is_change=False).watch(float(finding.details["margin"] or 0), True)
        if fault := watch.standing:
            finding.details |= {"since": timeline.periods[fault.since].key, **onset_of(fault, timeline)}
    return finding


def _judged(results: Results, row: Row, is_unfinished: bool = False) -> Finding:
    assert row.p_value is not None
    least, psi = float(margin(results, TASKS[results.task].metrics["psi"])), intervals_of([row])
    is_established = row.p_value < (1 - results.settings.confidence) / STRICTNESS
    size = Interval(psi.lower if is_unfinished else without_noise(psi.lower, psi.upper), psi.lower, psi.upper)
    answer, reason = Effects(size, np.array([float(is_established)]), least).verdict(0, 1)
    return Finding(
        id="scores_shifted",
        answer=answer,
        severity=fault_severity(answer, None if is_unfinished else reason),
        reason=reason,
        evidence={"psi": row},
        details={"margin": least},
    )
