"""Which slices, columns and models the tables of slices show."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from reportgen.present import numbers
from reportgen.present.results_view import innermost, lowest_first
from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.present.tables import MARKS, Cell, Entry, Line, estimate_cell, interval_cell, line
from reportgen.present.text import name_html, verbatim_html
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Finding, Severity
from reportgen.results.context import DatasetInfo
from reportgen.results.groups import BLANK, SMALL, SliceInfo
from reportgen.results.rows import Row

MOST_LINES = 48
# A column with more slices than the first number shows only the second.
MOST_IN_FULL, MOST_OF_MANY = 24, 12
MOST_CHARTED_COLUMNS = 3
MOST_GAP_METRICS = 6
MOST_RIVALS = 3
MOST_BY_CLASS = 10
SPREADS = ("slice_gaps", "slice_ratios")
# Each is one minus the other, so a table needs only one.
COMPLEMENTS = {"fnr": "sensitivity", "fpr": "specificity", "detection_prevalence": "cleared_share"}
COMPLEMENTS |= {second: first for first, second in COMPLEMENTS.items()}
# Words for a slice: its name in a sentence, or the note on what it pools.
Naming = Callable[[str], str]
Noting = Callable[[SliceInfo], str]


class Chart(NamedTuple):
    """One metric of one column's slices."""

    metric: str
    column: str
    class_name: str | None
    # How many have a figure, and those that a finding singles out.
    size: int
    worse: list[str]


class SlicesView(SectionView):
    findings = ("weak_slice", "uneven_errors", "worse_in_slice")

    @property
    def applies(self) -> bool:
        return any(self.ranked(metric) for metric in self.judged)

    def explains(self, check: CheckResult) -> bool:
        return check.table in SPREADS or check.row.slice in self.infos

    @cached_property
    def columns(self) -> dict[str, list[SliceInfo]]:
        """Each in its natural order."""
        columns: dict[str, list[SliceInfo]] = {}
        for info in self.results.slices:
            if info.dataset == self.report.dataset.name:
                columns.setdefault(info.column, []).append(info)
        return columns

    @cached_property
    def infos(self) -> dict[str, SliceInfo]:
        return {info.key: info for infos in self.columns.values() for info in infos}

    @property
    def separation(self) -> str:
        """The metric that tells how well the model separates the classes."""
        return self.report.task.separation(self.report.model.has_scores).id

    @property
    def judged(self) -> list[str]:
        """The metrics that the main table gives with their intervals. The last has the forest."""
        if not self.report.has_labels:
            return ["detection_prevalence"]
        errors = ["sensitivity", "fpr"] if self.report.is_binary else ["balanced_accuracy"]
        return list(dict.fromkeys((*errors, self.separation)))

    @property
    def described(self) -> list[str]:
        """The metrics that it gives after those, without intervals."""
        shown = ("detection_prevalence", "precision") if self.report.has_labels else ()
        return [id for id in shown if id in self.report.metrics]

    @cached_property
    def disparities(self) -> list[Finding]:
        """One for each slice and metric that a finding singles out, the most pressing first."""
        found = filter(None, map(self.results.finding, ("weak_slice", "uneven_errors")))
        parts = (part for finding in found for part in innermost(finding))
        return [part for part in parts if part.answer == "yes" and "own" in part.evidence]

    @property
    def singled_out(self) -> set[str]:
        """The slices that have a marked figure in the main table. A class's figures are elsewhere."""
        return {key for key, _, class_name in self._severities if key and class_name is None}

    @property
    def severities(self) -> set[Severity]:
        """Those that the main table marks."""
        return {severity for (*_, class_name), severity in self._severities.items() if class_name is None}

    def severity(self, row: Row) -> Severity:
        """Of the finding that singles out this figure, or its complement."""
        metrics = (row.metric, COMPLEMENTS.get(row.metric, "")) if row.class_name is None else (row.metric,)
        found = (self._severities.get((row.slice, metric, row.class_name)) for metric in metrics)
        return next(filter(None, found), "none")

    def main_lines(self, whole: str, reference: str, pool: Noting) -> Iterator[Line]:
        yield line(whole, self._figures(None, self.report.dataset), style="strong")
        yield from self._each_slice(lambda info: self._figures(info.key, info), reference, pool)

    @cached_property
    def shown(self) -> dict[str, list[SliceInfo]]:
        """By column: all its slices, or of many those singled out, the weakest and the largest."""
        blamed = [part.evidence["own"].slice for part in self.disparities]
        chosen = [key for column in self._pressing_columns for key in self._chosen(column, blamed)]
        kept = set(at_most(MOST_LINES, chosen, blamed))
        by_column = {name: [i for i in infos if i.key in kept] for name, infos in self.columns.items()}
        return {name: infos for name, infos in by_column.items() if infos}

    @property
    def shown_keys(self) -> list[str]:
        return [info.key for infos in self.shown.values() for info in infos]

    @property
    def charts(self) -> Iterator[list[Chart]]:
        """Those of each column that has any."""
        for column in self._charted_columns if self.results.finding("uneven_errors") else ():
            charts = []
            for metric, class_name in self.charted(column):
                if rows := self.ranked(metric, column, class_name):
                    worse = [self.name(row.slice) for row in rows if self.severity(row) != "none"]
                    charts.append(Chart(metric, column, class_name, len(rows), worse))
            yield charts

    @property
    def _charted_columns(self) -> list[str]:
        """Those in which errors are uneven, or that are too long for the table; or else the most pressing."""
        uneven = self.results.finding("uneven_errors")
        columns = [column for column in self._pressing_columns if len(self.columns[column]) > 1]
        wanted = self._without_repeats(uneven.subjects if uneven else [])
        wanted = [column for column in columns if self.has_many(column) or column in wanted]
        return at_most(MOST_CHARTED_COLUMNS, wanted or columns[:1], [c for c in columns if self.has_many(c)])

    def name(self, key: str | None) -> str:
        """Without its column."""
        return " & ".join(value for _, value in self.report.slice_parts(key or ""))

    def has_many(self, column: str) -> bool:
        return len(self.columns[column]) > MOST_IN_FULL

    def charted(self, column: str) -> list[tuple[str, str | None]]:
        """The metrics to draw for a column, each with its class if it has one."""
        drawn: list[tuple[str, str | None]] = [("fnr", None), ("fpr", None)]
        if not self.report.is_binary:
            rows = (part.evidence["own"] for part in self.disparities)
            names = [row.class_name for row in rows if self.infos[row.slice or ""].column == column]
            name = next((name for name in names if name is not None), None)
            drawn = [("balanced_accuracy", None), ("accuracy" if name is None else "sensitivity", name)]
        if self.has_many(column):
            drawn.append((self.separation, None))
        return list(dict.fromkeys(drawn))

    @property
    def by_class(self) -> list[Finding]:
        return [part for part in self.disparities if part.evidence["own"].class_name is not None]

    def class_lines(self, group: Naming) -> Iterator[Line]:
        for part in self.by_class[:MOST_BY_CLASS]:
            own, rest, difference = (part.evidence[name] for name in ("own", "rest", "difference"))
            key, name = own.slice or "", own.class_name or ""
            rows = numbers.count(self.infos[key].class_rows[self.results.classes.index(name)])
            yield line(group(key), verbatim_html(name), rows, own, estimate_cell(rest), difference)

    def ranked(self, metric: str, column: str | None = None, class_name: str | None = None) -> list[Row]:
        """The slices' figures that are defined, the lowest first."""
        infos = self.infos.values() if column is None else self.columns[column]
        return lowest_first(self.report.row(metric, slice=info.key, class_name=class_name) for info in infos)

    @property
    def one_class(self) -> list[SliceInfo]:
        if self.report.task.has_several_labels:
            return []
        return [info for info in self.infos.values() if sum(map(bool, info.class_rows)) == 1]

    @cached_property
    def compared_metrics(self) -> list[str]:
        """For the tables of gaps and differences: the usual ones, and any whose gap or ratio is checked."""
        usual = ["accuracy", "balanced_accuracy"]
        if self.report.is_binary:
            usual = ["sensitivity", "fpr", "detection_prevalence", "precision"]
        rows = (check.row for check in self.results.checks if check.table in SPREADS)
        checked = [row.metric for row in rows if row.class_name is None]
        usual = [COMPLEMENTS[id] if COMPLEMENTS.get(id) in checked else id for id in usual]
        metrics = [id for id in dict.fromkeys((*usual, self.separation, *checked)) if self.ranked(id)]
        return at_most(MOST_GAP_METRICS, metrics, checked)

    @cached_property
    def compared_columns(self) -> list[str]:
        gaps = (
            (column, self.report.find("slice_gaps", id, slice=column))
            for column in self.shown
            for id in self.compared_metrics
        )
        return list(dict.fromkeys(column for column, gap in gaps if gap.value is not None))

    @property
    def leaves_some_out(self) -> bool:
        return any(map(is_left_out, self.infos.values()))

    def gap_lines(self, gaps: str, ratios: str) -> Iterator[Line]:
        for table, heading in zip(SPREADS, (gaps, ratios), strict=True):
            if self.compared_columns:
                yield line(heading)
            for column in self.compared_columns:
                rows = (self.report.find(table, id, slice=column) for id in self.compared_metrics)
                yield line(
                    name_html(column), (interval_cell(row, table=table) for row in rows), style="inner"
                )

    def reference_lines(self, minus: Naming, pool: Noting) -> Iterator[Line]:
        for column in self.compared_columns:
            for reference in (info for info in self.columns[column] if info.is_reference):
                yield line(minus(reference.key))
                for info in self.shown[column]:
                    if info is not reference:
                        rows = (
                            self.report.find("slice_differences", id, slice=info.key, versus=reference.key)
                            for id in self.compared_metrics
                        )
                        yield line(Cell(slice_name(info), note=pool(info)), rows, style="inner")

    @cached_property
    def rivals(self) -> list[str]:
        """The models that are set against the reference within slices."""
        return at_most(MOST_RIVALS, self.report.rivals, self.report.leading_models)

    @property
    def rival_metric(self) -> str:
        finding = self.results.finding("worse_in_slice")
        return finding.evidence["difference"].metric if finding else self.report.headline.metric

    @cached_property
    def losses(self) -> dict[tuple[str, str | None], Severity]:
        """By model and slice: where a finding holds a rival to be worse than the reference."""
        parts = self.report.parts("worse_in_slice", "yes")
        return {(part.evidence["difference"].model, part.subjects[0]): part.severity for part in parts}

    def rival_titles(self, difference: str) -> list[tuple[str, str]]:
        return [(name_html(name), difference) for name in self.rivals]

    def rival_lines(self, reference: str, pool: Noting) -> Iterator[Line]:
        report, metric, versus = self.report, self.rival_metric, self.results.reference

        def cells(info: SliceInfo) -> Iterator[Entry]:
            yield estimate_cell(report.row(metric, model=versus, slice=info.key))
            for name in self.rivals:
                yield estimate_cell(report.row(metric, model=name, slice=info.key))
                difference = report.row(metric, model=name, versus=versus, slice=info.key)
                severity = self.losses.get((name, info.key))
                yield interval_cell(difference, (MARKS[severity] or "strong") if severity else "")

        if self.rivals and any(
            report.row(metric, model=self.rivals[0], versus=versus, slice=key).method for key in self.infos
        ):
            yield from self._each_slice(cells, reference, pool)

    def _each_slice(
        self, cells: Callable[[SliceInfo], Entry], reference: str, pool: Noting
    ) -> Iterator[Line]:
        for column, infos in self.shown.items():
            yield line(name_html(column))
            for info in infos:
                name = Cell(slice_name(info), reference if info.is_reference else "", pool(info))
                yield line(name, cells(info), style="inner", key=info.key)

    def _figures(self, key: str | None, info: SliceInfo | DatasetInfo) -> Iterator[Entry]:
        """The cells of a slice in the main table, or with no key those of all rows."""
        report = self.report
        yield numbers.count(info.rows if report.has_labels else report.row("rows", slice=key).value or 0)
        if report.has_labels and report.is_binary:
            yield Cell(numbers.count(info.class_rows[1]), numbers.figure(report.row("prevalence", slice=key)))
        yield (interval_cell(row, MARKS[self.severity(row)]) for row in report.rows(self.judged, slice=key))
        yield map(estimate_cell, report.rows(self.described, slice=key))
        if report.has_labels:
            accuracy = estimate_cell(report.row("accuracy", slice=key))
            free = report.baseline("charlatan", "accuracy", key)
            accuracy.detail = "" if free.value is None else numbers.figure(free)
            yield accuracy

    @cached_property
    def _severities(self) -> dict[tuple[str | None, str, str | None], Severity]:
        pairs = ((part.evidence["own"], part.severity) for part in self.disparities)
        return {(row.slice, row.metric, row.class_name): severity for row, severity in pairs}

    @cached_property
    def _pressing_columns(self) -> list[str]:
        singled_out = (self.infos[part.subjects[0]].column for part in self.disparities)
        judged = (part.subjects[0] for part in self.report.parts("uneven_errors"))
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


def slice_name(info: SliceInfo) -> Markup:
    """Without its column, for a line under the column's heading."""
    return Markup(" &amp; ").join(map(verbatim_html, info.crossed.values() or [info.value]))


def is_left_out(info: SliceInfo) -> bool:
    """Whether gaps and ratios pass over it."""
    return not {SMALL, BLANK}.isdisjoint(info.crossed.values() or [info.value])
