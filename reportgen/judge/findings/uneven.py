"""Do the headline model's errors, or its abstentions, fall more heavily on some group?"""

import math
from functools import partial

import numpy as np

from reportgen.judge.findings.against_rest import (
    AgainstRest,
    Column,
    audited_first,
    columns_of,
    largest_first,
)
from reportgen.judge.findings.judging import headline_row, needed_z, overall
from reportgen.judge.findings.misjudged_slice import is_within_margin, observed_over_expected
from reportgen.judge.findings.prevalence_effects import prevalence_effect
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.groups import BLANK, SMALL
from reportgen.results.intervals import intervals_of
from reportgen.stats.tasks import TASKS


def uneven_errors(results: Results) -> Finding | None:
    """Parts are columns. Each has the evidence of its most pressing slice.

    A column's own parts are its slices, as `AgainstRest.findings` gives them for each class's error rate.
    Last comes `prevalence_differs`, if it does, for the slice where it is lowest against that where it is
    highest. The reason `rightly_stated` is for a column in which each group's risk is. That is only a note,
    unless the column is `audited`, a detail: it has a reference, or a check names it.
    """
    tests = [(column, column.error_rates()) for column in columns_of(results)]
    z = needed_z(results, sum(test.effects.looks for _, each in tests for test in each))
    parts = []
    for column, each in tests:
        # One slice makes the column a yes. Looking again would blame all but the group with fewest errors.
        found = (test.findings("uneven_errors", z, unmask=False) for test in each)
        slices = largest_first([part for parts in found for part in parts])
        finding = overall("uneven_errors", slices, audited=column.is_audited)
        if finding is None:
            continue
        finding.subjects = [column.name]
        finding.parts = [part for part in finding.parts if part.answer == "yes"] or finding.parts[:2]
        prevalence, worst = _prevalence(column), finding.evidence["own"].slice
        if finding.answer == "yes" and _is_rightly_stated(column, worst, prevalence is not None):
            finding.reason = "rightly_stated"
            for part in (finding, *finding.parts):
                part.severity = "concern" if finding.details["audited"] else "note"
        finding.parts += filter(None, [prevalence])
        parts.append(finding)
    return overall("uneven_errors", audited_first(parts, [column for column, _ in tests]), columns=len(parts))


def uneven_abstentions(results: Results) -> Finding | None:
    """Parts are classes and slices, as `AgainstRest.findings` gives them. Any abstention makes a note."""
    rows = [headline_row(results, "answered_share", class_name=name) for name in results.classes]
    if not any(rows):
        return None
    metric = TASKS[results.task].metrics["answered_share"]
    tests = [AgainstRest(results, metric, rows, np.array(results.headline_dataset.class_weights))]
    tests += [column.against_rest(metric, column.class_weights.sum(axis=1)) for column in columns_of(results)]
    z = needed_z(results, sum(test.effects.looks for test in tests))
    parts = [part for test in tests for part in test.findings("uneven_abstentions", z)]
    finding, answered = overall("uneven_abstentions", largest_first(parts)), headline_row(results, metric.id)
    if finding and finding.severity == "none" and answered and answered.value != 1:
        finding.severity = "note"
    return finding


def _is_rightly_stated(column: Column, key: str | None, prevalence_differs: bool) -> bool:
    """Whether the groups have the risks that the model gives them, above all the slice with that key.

    It takes more than too few cases to tell: either its observed over expected is estimated near the rest's,
    or the groups are known to differ in risk. The findings that this reads are asked before it.
    """
    results = column.results
    by_slice, calibration = results.finding("misjudged_slice"), results.finding("miscalibrated")
    if by_slice is None or (calibration and calibration.reason in ("too_high", "too_low")):
        return False
    if column.names & _concerns(by_slice) or key in _concerns(results.finding("weak_slice")):
        return False
    test, index = observed_over_expected(column), [info.key for info in column.infos].index(key or "")
    # That slice was picked as the worst of them all.
    may_be_chance = abs(test.effects.z[index]) < needed_z(results, max(test.effects.looks, 2))
    return is_within_margin(test, index) or bool(prevalence_differs and may_be_chance)


def _concerns(finding: Finding | None) -> set[str]:
    return {part.subjects[0] for part in (finding.parts if finding else ()) if part.severity == "concern"}


def _prevalence(column: Column) -> Finding | None:
    pairs = zip(column.infos, column.rows("prevalence"), strict=True)
    rows = [row for info, row in pairs if row and info.value not in (SMALL, BLANK)]
    shares = intervals_of(rows)
    if not np.isfinite(shares.upper).any():
        return None
    low, high = (
        partial(headline_row, column.results, slice=rows[index].slice)
        for index in (np.nanargmin(shares.upper), np.nanargmax(shares.lower))
    )
    return prevalence_effect(column.results, low, high, needed_z(column.results, math.comb(len(rows), 2)))
