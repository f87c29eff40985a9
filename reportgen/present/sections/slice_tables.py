"""Which slices, columns and models the tables of slices show."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from reportgen.present.results_view import ResultsView
from reportgen.present.selection import at_most
from reportgen.results.conclusions import Finding
from reportgen.results.groups import SliceInfo
from reportgen.results.rows import Row

MOST_LINES = 48
# A column with more slices than the first number shows only the second.
MOST_IN_FULL, MOST_OF_MANY = 24, 12
MOST_CHARTED_COLUMNS = 3
MOST_GAP_METRICS = 6
MOST_RIVALS = 3


class SlicesView:
    """Of the headline's dataset."""

    def __init__(self, report: ResultsView) -> None:
        self._report = report
        self._results = report.results

    @cached_property
    def columns(self) -> dict[str, list[SliceInfo]]:
        """Each in its natural order."""
        columns: dict[str, list[SliceInfo]] = {}
        for info in self._results.slices:
            if info.dataset == self._report.dataset.name:
                columns.setdefault(info.column, []).append(info)
        return columns

    @cached_property
    def infos(self) -> dict[str, SliceInfo]:
        return {info.key: info for infos in self.columns.values() for info in infos}

    @property
    def separation(self) -> str:
        """The metric that tells how well the model separates the classes."""
        return self._report.task.separation(self._report.model.has_scores).id

    @cached_property
    def disparities(self) -> list[Finding]:
        """One for each slice and metric that a finding singles out, the most pressing first."""
        found = filter(None, map(self._results.finding, ("weak_slice", "uneven_errors")))
        return [part for finding in found for part in _singled_out(finding)]

    def is_worse(self, row: Row) -> bool:
        return (row.slice, row.metric, row.class_name) in self._worse

    @cached_property
    def shown(self) -> dict[str, list[SliceInfo]]:
        """By column: all its slices, or of many those singled out, the weakest and the largest."""
        blamed = [part.evidence["own"].slice for part in self.disparities]
        chosen = [key for column in self._pressing_columns for key in self._chosen(column, blamed)]
        kept = set(at_most(MOST_LINES, chosen, blamed))
        by_column = {name: [i for i in infos if i.key in kept] for name, infos in self.columns.items()}
        return {name: infos for name, infos in by_column.items() if infos}

    @property
    def charted_columns(self) -> list[str]:
        """Those in which errors are uneven, or that are too long for the table; or else the most pressing."""
        uneven = self._results.finding("uneven_errors")
        columns = [column for column in self._pressing_columns if len(self.columns[column]) > 1]
        wanted = self._without_repeats(uneven.subjects if uneven else [])
        wanted = [column for column in columns if self.has_many(column) or column in wanted]
        return at_most(MOST_CHARTED_COLUMNS, wanted or columns[:1], [c for c in columns if self.has_many(c)])

    def has_many(self, column: str) -> bool:
        return len(self.columns[column]) > MOST_IN_FULL

    def charted(self, column: str) -> list[tuple[str, str | None]]:
        """The metrics to draw for a column, each with its class if it has one."""
        drawn: list[tuple[str, str | None]] = [("fnr", None), ("fpr", None)]
        if not self._report.is_binary:
            rows = (part.evidence["own"] for part in self.disparities)
            names = [row.class_name for row in rows if self.infos[row.slice or ""].column == column]
            name = next((name for name in names if name is not None), None)
            drawn = [("balanced_accuracy", None), ("accuracy" if name is None else "sensitivity", name)]
        return list(dict.fromkeys(drawn + [(self.separation, None)] * self.has_many(column)))

    @property
    def prevalence_effects(self) -> list[Finding]:
        """Of the most pressing columns in which prevalence differs."""
        uneven = self._results.finding("uneven_errors")
        found = {
            column.subjects[0]: part
            for column in (uneven.parts if uneven else ())
            for part in column.parts
            if part.id == "prevalence_differs"
        }
        return [found[column] for column in self._without_repeats(found)[:MOST_CHARTED_COLUMNS]]

    def ranked(self, metric: str, column: str | None = None, class_name: str | None = None) -> list[Row]:
        """The slices' figures that are defined, the lowest first."""
        infos = self.infos.values() if column is None else self.columns[column]
        rows = (self._report.row(metric, slice=info.key, class_name=class_name) for info in infos)
        return sorted((row for row in rows if row.value is not None), key=lambda row: row.value or 0)

    @property
    def one_class(self) -> list[SliceInfo]:
        return [info for info in self.infos.values() if sum(map(bool, info.class_rows)) == 1]

    @property
    def compared_metrics(self) -> list[str]:
        """For the tables of gaps and differences: the usual ones, and any whose gap or ratio is checked."""
        report = self._report
        usual = ["accuracy", "balanced_accuracy"]
        if report.is_binary:
            usual = [
                "fnr",
                "fpr",
                "detection_prevalence",
                "precision" if report.has_labels else "cleared_share",
            ]
        checked = [
            check.row.metric
            for check in self._results.checks
            if check.table in ("slice_gaps", "slice_ratios") and check.row.class_name is None
        ]
        metrics = [id for id in dict.fromkeys((*usual, self.separation, *checked)) if self.ranked(id)]
        return at_most(MOST_GAP_METRICS, metrics, checked)

    @property
    def rivals(self) -> list[str]:
        """The models that are set against the reference within slices."""
        report, reference = self._report, self._results.reference
        names = [model.name for model in report.models]
        if reference not in names or not report.has_labels:
            return []
        return at_most(MOST_RIVALS, [name for name in names if name != reference], report.leading_models)

    @cached_property
    def _worse(self) -> set[tuple[str | None, str, str | None]]:
        rows = (part.evidence["own"] for part in self.disparities)
        return {(row.slice, row.metric, row.class_name) for row in rows}

    @cached_property
    def _pressing_columns(self) -> list[str]:
        uneven = self._results.finding("uneven_errors")
        singled_out = (self.infos[part.subjects[0]].column for part in self.disparities)
        judged = (part.subjects[0] for part in (uneven.parts if uneven else ()))
        return list(dict.fromkeys((*singled_out, *judged, *self.columns)))

    def _without_repeats(self, columns: Collection[str]) -> list[str]:
        """What holds for a column shows again in any cross of it."""
        return [
            c for c in columns if all(info.crossed.keys().isdisjoint(columns) for info in self.columns[c])
        ]

    def _chosen(self, column: str, blamed: Sequence[str | None]) -> list[str]:
        infos = self.columns[column]
        keys = dict.fromkeys(info.key for info in infos)
        if not self.has_many(column):
            return list(keys)
        reference = (info.key for info in infos if info.is_reference)
        weakest = (row.slice for row in self.ranked(self.separation, column)[: MOST_OF_MANY // 2])
        largest = (info.key for info in sorted(infos, key=lambda info: -info.rows))
        return at_most(MOST_OF_MANY, keys, (*reference, *blamed, *weakest, *largest))


def _singled_out(finding: Finding) -> Iterator[Finding]:
    if finding.answer == "yes" and not finding.parts and "own" in finding.evidence:
        yield finding
    for part in finding.parts:
        yield from _singled_out(part)
