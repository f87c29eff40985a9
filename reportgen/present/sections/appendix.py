"""How much of the files and the spec the appendix lists."""

import math
from dataclasses import replace

from reportgen.present import numbers
from reportgen.present.results_view import ResultsView
from reportgen.present.selection import at_most
from reportgen.present.tables import Cell, estimate_cell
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


class AppendixView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report

    @property
    def files(self) -> tuple[list[tuple[str, int, str]], int]:
        """Each source's name, rows and SHA-256, and how many more there are."""
        sources = (source for dataset in self._report.results.datasets for source in dataset.sources)
        files = list(
            dict.fromkeys((source.name, source.rows, source.sha256) for source in sources if source.sha256)
        )
        shown = files if len(files) <= MOST_FILES else files[: MOST_FILES - 1]
        return shown, len(files) - len(shown)

    @property
    def spec(self) -> tuple[list[str], int]:
        """The spec, in columns if it is long and narrow, and how many lines are left out."""
        whole = self._report.results.spec.splitlines()
        lines = whole[:MOST_SPEC_LINES]
        is_list = len(lines) > 30 and sum(len(line) > 40 for line in lines) < len(lines) / 10
        height = math.ceil(len(lines) / 3) if is_list else MOST_SPEC_LINES
        columns = ["\n".join(lines[start : start + height]) for start in range(0, len(lines), height)]
        return columns, len(whole) - len(lines)

    @property
    def caret_lines(self) -> dict[str, str]:
        report = self._report
        if not report.has_labels:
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

    def caret_cells(self, metric: str) -> list[Cell]:
        return [_as_caret(self._caret_row(metric, name)) for name in self.caret_datasets]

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
