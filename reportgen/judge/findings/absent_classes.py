"""A mean over classes moves when a class merely stops occurring, which is no change in the model."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from reportgen.judge.findings.judging import interval_of, row_like
from reportgen.results import Results
from reportgen.results.groups import BASELINE
from reportgen.results.rows import Row
from reportgen.stats.intervals import Interval

PeriodRows = Mapping[tuple[str, str], Row]
METRIC = "balanced_accuracy"


def on_the_same_classes(results: Results, rows: PeriodRows) -> dict[tuple[str, str], Row] | None:
    """The rows, with each period's balanced accuracy moved by its own classes' mean change alone.

    None if no period lacks a class. Stored runs keep no figures by class, so those that lack other classes
    than the first are left out.
    """
    # Such a mean has a note that says how many classes it covers.
    means = {key: row for (key, metric), row in rows.items() if metric == METRIC and row.value is not None}
    baseline = means.pop(BASELINE, None)
    if baseline is None or baseline.value is None or not any(row.note for row in means.values()):
        return None
    changes: dict[str | None, list[float]] = {}
    for row in results.changes:
        is_wanted = (row.metric, row.versus, row.model) == ("sensitivity", BASELINE, results.headline.model)
        if is_wanted and row.value is not None:
            changes.setdefault(row.slice, []).append(row.value)
    comparable, usual = dict(rows), next(iter(means.values())).note
    for key, row in means.items():
        if key in changes:
            own = interval_of([row])[0]
            value = np.array(baseline.value + fmean(changes[key]))
            comparable[key, METRIC] = row_like(
                row, Interval(value, value - own.below, value + own.above), (0, 1)
            )
        elif not changes and row.note != usual:
            del comparable[key, METRIC]
    return comparable
