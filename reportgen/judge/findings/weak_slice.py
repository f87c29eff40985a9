"""Does the headline model tell the classes apart worse in some slice?"""

from functools import partial

import numpy as np

from reportgen.judge.findings.against_rest import AgainstRest, Column, columns_of, largest_first
from reportgen.judge.findings.judging import needed_z, overall, ranking_metric, row_like
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.groups import REST
from reportgen.stats.intervals import Interval
from reportgen.stats.tasks import TASKS


def weak_slice(results: Results) -> Finding | None:
    """Parts are slices, as `AgainstRest.findings` gives them, with the detail `promised` if that is known.

    The reason `harder` is for a slice whose own scores promise its low AUC, which is only a note.
    Details: `slices` that were judged, and `unjudged` ones, which lack a class. While there are any, a no
    becomes not established, with the reason `unjudged`.
    """
    tests = [(column, _separation(column)) for column in columns_of(results)]
    looks = sum(test.effects.looks for _, test in tests)
    parts = []
    for column, test in tests:
        found = test.findings("weak_slice", needed_z(results, looks))
        _excuse_harder_slices(found, column)
        parts += found
    unjudged = sum(len(test.rows) for _, test in tests) - looks
    finding = overall("weak_slice", largest_first(parts), slices=looks, unjudged=unjudged)
    if finding and finding.answer == "no" and unjudged:
        finding.answer, finding.reason = "not_established", "unjudged"
    return finding


def _separation(column: Column) -> AgainstRest:
    results, weights = column.results, column.class_weights
    if TASKS[results.task].has_positive_class:
        return column.against_rest(ranking_metric(results), weights[:, 1])
    is_present = weights > 0
    if TASKS[results.task].has_several_labels or (is_present == is_present[0]).all():
        return column.against_rest(ranking_metric(results), weights.sum(axis=1))
    return _on_their_own_classes(column)


def _on_their_own_classes(column: Column) -> AgainstRest:
    """Slices with different classes have different tasks, so each gets the mean contrast of its own."""
    results, is_present = column.results, column.class_weights.T > 0
    each = [test.difference for test in column.error_rates()]
    by_class = Interval(
        *(np.array([getattr(one, end) for one in each]) for end in ("value", "lower", "upper"))
    )
    means = by_class.mean(is_present.astype(float), partial(np.sum, axis=0))
    metric = TASKS[results.task].metrics["balanced_accuracy"]
    rows = column.rows(metric.id)
    contrasts = [
        row and row_like(row, means[index], metric.difference_bounds, versus=REST)
        for index, row in enumerate(rows)
    ]
    # Without weights there is no second look, which would set unlike tasks against each other.
    return AgainstRest(results, metric, rows, np.zeros(len(rows)), contrasts)


def _excuse_harder_slices(parts: list[Finding], column: Column) -> None:
    """Makes a note of each slice that keeps its promise, if that explains most of its gap to the rest."""
    named = {part.subjects[0]: part for part in parts if part.severity != "none"}
    promises = {info.key: info.promised_auc for info in column.infos if info.promised_auc is not None}
    others = [
        (promises[info.key], positives)
        for info, positives in zip(column.infos, column.class_weights[:, 1], strict=True)
        if info.key in promises and info.key not in named and positives
    ]
    for key, part in named.items():
        own, gap = part.evidence["own"], -(part.evidence["difference"].value or 0)
        if key not in promises or not others or own.value is None or own.upper is None:
            continue
        promise = part.details["promised"] = promises[key]
        margin = float(part.details["margin"] or 0)
        is_broken = own.upper < promise and promise - own.value >= margin
        elsewhere = np.average([value for value, _ in others], weights=[weight for _, weight in others])
        unexplained = gap - (elsewhere - promise)
        if part.answer == "yes" and not is_broken and unexplained < max(gap / 2, margin):
            part.severity, part.reason = "note", "harder"
