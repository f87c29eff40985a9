"""A report in brief, for the index and the terminal. It is plain data, so neither has to open results."""

from collections import Counter
from typing import Any

from reportgen.judge.findings.judging import headline_row
from reportgen.present import numbers
from reportgen.present.wording import Wording
from reportgen.publish.output import IndexEntry
from reportgen.results import Results
from reportgen.results.checks import WORST_FIRST
from reportgen.results.context import DatasetInfo

SHOWN = {
    "binary": ("balanced_accuracy", "accuracy", "sensitivity", "precision"),
    "multiclass": ("balanced_accuracy", "accuracy", "f1_macro"),
}
MOST_CHECKS = 5
MOST_TREND_POINTS = 400


def index_entry(results: Results) -> IndexEntry:
    headline, wording = results.headline, Wording(results)
    dataset = results.headline_dataset
    charlatan = {
        row.metric: numbers.figure(row)
        for row in results.baselines
        if (row.model, row.dataset, row.slice, row.class_name) == ("charlatan", dataset.name, None, None)
    }
    metrics = dict.fromkeys((headline.metric, *SHOWN[results.task])) if dataset.rows else {}
    rows = [row for metric in metrics if (row := headline_row(results, metric))]
    return {
        "title": results.title,
        "created": results.created,
        "as_of": results.as_of,
        "verdict": results.verdict,
        "checks": _tally(results),
        "unmet": wording.unmet_checks(MOST_CHECKS),
        "concerns": wording.concerns(),
        "model": headline.model,
        "dataset": dataset.name,
        "threshold": next((row.threshold for row in rows if row.threshold), None),
        "cases": _cases(results, dataset),
        "caveats": _caveats(results, dataset),
        "figures": [
            {
                "label": numbers.declared(row.metric).label,
                "value": numbers.figure(row),
                "interval": numbers.interval(row),
                "charlatan": charlatan.get(row.metric, ""),
            }
            for row in rows
        ],
        "baseline": "Baseline" if results.look.terms == "formal" else "Charlatan",
        "confidence": numbers.stated(results.settings.confidence, as_percent=True),
        "trend": _trend(results),
    }


def _tally(results: Results) -> str:
    counts = Counter(check.verdict for check in results.checks)
    words = {"fail": "failed", "inconclusive": "inconclusive", "pass": "passed"}
    found = [(count, words[verdict]) for verdict in WORST_FIRST if (count := counts[verdict])]
    return ", ".join(f"{count:,} check{'s' * (count > 1)} {word}" for count, word in found)


def _cases(results: Results, dataset: DatasetInfo) -> str:
    if not dataset.rows:
        return f"{dataset.pending:,} cases, none labelled yet"
    if results.task == "binary":
        return f"{dataset.rows:,} cases, {dataset.class_rows[1]:,} of them labelled “{results.classes[1]}”"
    return f"{dataset.rows:,} cases, {len(results.classes):,} classes"


def _caveats(results: Results, dataset: DatasetInfo) -> list[str]:
    cut = results.headline_cut
    is_training = dataset.role == "train"
    chose_the_cut = cut is not None and cut.optimistic
    timeline = results.timeline
    judged = timeline.latest if timeline and timeline.latest != timeline.newest else None
    caveats = [
        f"The latest period with half its labels is {numbers.period(judged)}." if judged else "",
        "Optimistic: these are the training data." if is_training else "",
        "Optimistic: these cases chose the cut." if chose_the_cut and not is_training else "",
        f"Rows left out for missing values: {dataset.dropped:,}." if dataset.dropped else "",
        f"Rows still without a label: {dataset.pending:,}." if dataset.pending and dataset.rows else "",
    ]
    return list(filter(None, caveats))


def _trend(results: Results) -> dict[str, Any] | None:
    """The headline metric over time. Points are (estimate, lower, upper), scaled from 0 to 1."""
    metric, timeline = results.headline.metric, results.timeline
    if timeline is None:
        return None
    rows = results.period_rows()
    dated = [
        (period.start, rows.get((period.key, metric)))
        for period in timeline.periods
        if period.state == "judged"
    ]
    series = [(date, row) for date, row in dated if row and row.value is not None][-MOST_TREND_POINTS:]
    if len(series) < 2:
        return None
    points = [
        [(row.value or 0) if part is None else part for part in (row.value, row.lower, row.upper)]
        for _, row in series
    ]
    low, high = min(map(min, points)), max(map(max, points))
    return {
        "label": numbers.declared(metric).label,
        "unit": timeline.by or "run",
        "since": series[0][0],
        "first": numbers.figure(series[0][1]),
        "last": numbers.figure(series[-1][1]),
        "points": [
            [round((part - low) / (high - low), 3) if high > low else 0.5 for part in point]
            for point in points
        ],
    }
