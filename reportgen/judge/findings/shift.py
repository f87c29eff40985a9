"""Whether the headline model's scores have moved."""

import numpy as np

from reportgen.judge.findings.judging import Effects, interval_of, margin
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.groups import BASELINE
from reportgen.results.rows import Row
from reportgen.stats.drift import without_noise
from reportgen.stats.intervals import Interval
from reportgen.stats.tasks import TASKS

STRICTNESS = 5
"""PSI's χ² is only roughly right in a small period, so its test is run at a fifth of the usual level."""


def scores_shifted(results: Results) -> Finding | None:
    """Have they moved in the newest period since the baseline, or else since the training data?

    An unfinished period may be too short to tell, so a yes in the one before it counts unless it says no.
    Evidence: `psi`. Details: `margin`. The reason `tiny` or `small` is for a real shift below the margin.
    """
    headline = results.headline

    def psi_in(rows: list[Row]) -> list[Row]:
        own = (row for row in rows if row.metric == "psi" and row.p_value is not None)
        return [row for row in own if (row.dataset, row.model) == (headline.dataset, headline.model)]

    by_period = {row.slice: row for row in psi_in(results.changes) if row.versus == BASELINE}
    periods = [period for period in (results.timeline.periods if results.timeline else ()) if period.is_shown]
    if not periods or periods[-1].key not in by_period:
        return next((_judged(results, row) for row in psi_in(results.gaps)), None)
    finding = _judged(results, by_period[periods[-1].key])
    if finding.answer == "not_established" and periods[-1].is_unfinished:
        earlier = (_judged(results, by_period[p.key]) for p in periods[-2:-1] if p.key in by_period)
        return next((each for each in earlier if each.answer == "yes"), finding)
    return finding


def _judged(results: Results, row: Row) -> Finding:
    assert row.p_value is not None
    least, psi = float(margin(results, TASKS[results.task].metrics["psi"])), interval_of([row])
    is_established = row.p_value < (1 - results.settings.confidence) / STRICTNESS
    size = Interval(without_noise(psi.value, row.p_value), psi.lower, psi.upper)
    answer, reason = Effects(size, np.array([float(is_established)]), least).verdict(0, 1)
    return Finding(
        id="scores_shifted", answer=answer, reason=reason, evidence={"psi": row}, details={"margin": least}
    )
