"""What the appendix lists of the data, the files and the spec, and caret's block."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from reportgen.present import numbers
from reportgen.present.grammar import counted
from reportgen.present.results_view import ResultsView
from reportgen.present.selection import at_most
from reportgen.present.tables import Cell, Line, estimate_cell, line
from reportgen.present.text import name_html
from reportgen.results.context import DatasetInfo
from reportgen.results.rows import Row

MOST_FILES = 12
MOST_SPEC_LINES = 150
MOST_CARET_COLUMNS = 4
# The lines of caret's and pROC's output, as they name them.
CARET = {
    "accuracy": "Accuracy",
    "accuracy_exact": "CI",
    "no_information_rate": "No Information Rate",
    "accuracy_vs_nir": "P-Value [Acc > NIR]",
    "kappa": "Kappa",
    "mcnemar": "Mcnemar’s Test P-Value",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Pos Pred Value",
    "npv": "Neg Pred Value",
    "f1": "F1",
    "prevalence": "Prevalence",
    "detection_rate": "Detection Rate",
    "detection_prevalence": "Detection Prevalence",
    "balanced_accuracy": "Balanced Accuracy",
    "roc_auc": "AUC",
    "roc_auc_delong": "CI (DeLong)",
}
CARET_INTERVALS = ("accuracy_exact", "roc_auc_delong")
LEFT_OUT = ("dropped", "ignored", "pending", "future", "weightless")
ALWAYS_COUNTED = ("rows", "positives", "negatives", "dropped")


class AppendixView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report

    def columns(self, job: Literal["weight", "count", "cluster"]) -> list[str]:
        """Those that have this job in some dataset."""
        names = (getattr(info, job) for info in self._report.datasets.values())
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def counts(self) -> list[str]:
        """Which counts the table of datasets gives: the rows used, and any other that some dataset has."""
        counts = [self._counts(info) for info in self._report.datasets.values()]
        return [name for name in counts[0] if name in ALWAYS_COUNTED or any(own[name] for own in counts)]

    def data_lines(self, role: Callable[[DatasetInfo], str]) -> Iterator[Line]:
        for info in self._report.datasets.values():
            counts = map(self._counts(info).get, self.counts)
            yield line(
                name_html(info.name), role(info), ["–" if n is None else numbers.count(n) for n in counts]
            )

    def _counts(self, info: DatasetInfo) -> dict[str, float | None]:
        classes: dict[str, float | None] = {"classes": sum(map(bool, info.class_rows))}
        if self._report.is_binary:
            classes = {"positives": info.class_rows[1], "negatives": info.class_rows[0]}
        left_out = {name: getattr(info, name) for name in LEFT_OUT}
        weight = sum(info.class_weights) if info.weight else None
        return {"rows": info.rows, **classes, **left_out, "clusters": info.clusters, "weight": weight}

    def files(self, row: str, more: str, elsewhere: str) -> list[tuple[str, str, str]]:
        """Each source's name, rows and SHA-256. Of very many, a last line says how many `more` there are."""
        sources = (source for dataset in self._report.results.datasets for source in dataset.sources)
        files: list[tuple[str, str, str]] = list(
            dict.fromkeys((one.name, counted(one.rows, row), one.sha256) for one in sources if one.sha256)
        )
        if len(files) <= MOST_FILES:
            return files
        return [*files[: MOST_FILES - 1], (counted(len(files) - MOST_FILES + 1, more), elsewhere, "")]

    def spec(self, more: Callable[[int], str]) -> list[str]:
        """The spec, in columns if it is long and narrow. `more` says how many lines are left out."""
        whole = self._report.results.spec.splitlines()
        lines = whole[:MOST_SPEC_LINES]
        if len(lines) < len(whole):
            lines.append(str(more(len(whole) - len(lines))))
        is_list = len(lines) > 30 and sum(len(text) > 40 for text in lines) < len(lines) / 10
        height = math.ceil(len(lines) / 3) if is_list else MOST_SPEC_LINES + 1
        return ["\n".join(lines[start : start + height]) for start in range(0, len(lines), height)]

    @cached_property
    def caret_titles(self) -> dict[str, str]:
        report = self._report
        if not report.has_labels or report.task.has_several_labels:
            return {}
        absent = set() if report.model.has_scores else {"roc_auc", "roc_auc_delong"}
        if not report.is_binary:
            # What caret calls balanced accuracy is then a figure for each class.
            absent.add("balanced_accuracy")
        level = numbers.stated(report.results.settings.confidence, as_percent=True)
        return {
            metric: f"{level} {title}" if metric in CARET_INTERVALS else title
            for metric, title in CARET.items()
            if metric in report.metrics and metric not in absent
        }

    @property
    def caret_datasets(self) -> list[str]:
        labelled = [name for name, dataset in self._report.datasets.items() if dataset.rows]
        return at_most(MOST_CARET_COLUMNS, labelled, first=[self._report.dataset.name])

    @cached_property
    def caret_halves(self) -> list[list[Line]]:
        """The lines of caret's block, in two halves if they fit side by side."""
        lines = [
            line(title, [_as_caret(self._caret_row(metric, name)) for name in self.caret_datasets])
            for metric, title in self.caret_titles.items()
        ]
        middle = math.ceil(len(lines) / 2)
        return [lines] if len(self.caret_datasets) > 2 or not lines else [lines[:middle], lines[middle:]]

    def _caret_row(self, metric: str, dataset: str) -> Row:
        """caret sees only labelled rows, while our share flagged also counts those that await a label."""
        row = self._report.find("metrics", metric, dataset=dataset)
        counts = self._report.counts(dataset=dataset) if metric == "detection_prevalence" else None
        if counts and sum(counts):
            return replace(row, value=(counts.tp + counts.fp) / sum(counts))
        return row


def _as_caret(row: Row) -> Cell:
    if row.value is None:
        return Cell("NA", note=estimate_cell(row).note, style="muted")
    if row.metric in CARET_INTERVALS:
        return Cell(f"({numbers.as_caret(row.lower)}, {numbers.as_caret(row.upper)})")
    return Cell(numbers.as_caret(row.value, numbers.declared(row.metric).display == "p_value"))
