"""Several labels to a case: which labels the table shows, the weakest first, and the figures over all."""

from collections.abc import Callable, Iterator
from functools import cached_property

from reportgen.present import numbers
from reportgen.present.grammar import label
from reportgen.present.results_view import innermost, lowest_first
from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.present.tables import MARKS, Line, interval_cell, line
from reportgen.present.text import verbatim_html
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Severity
from reportgen.results.context import CutInfo
from reportgen.results.rows import Row

MOST_LABELS, MOST_WEAKEST = 20, 14
MOST_THRESHOLDS = 4
OF_EACH = ("sensitivity", "precision", "observed_expected")


class LabelsView(SectionView):
    findings = ("weak_class",)

    @property
    def applies(self) -> bool:
        return self.report.task.has_several_labels and self.report.row("accuracy").value is not None

    @property
    def is_switched(self) -> bool:
        return True

    def explains(self, check: CheckResult) -> bool:
        return check.row.class_name is not None and check.row.slice is None

    @property
    def separation(self) -> str:
        """The metric that ranks the labels. A label's rarity does not move it."""
        return "roc_auc" if self.report.model.has_scores else "balanced_accuracy"

    @cached_property
    def sizes(self) -> dict[str, int]:
        """How many cases have each label."""
        return dict(zip(self.results.classes, self.report.dataset.class_rows, strict=True))

    @cached_property
    def ranked(self) -> list[Row]:
        """The separation of each label that has one, the weakest first."""
        return lowest_first(self.report.row(self.separation, class_name=name) for name in self.sizes)

    @cached_property
    def shown(self) -> list[str]:
        """The weakest first. Of too many: those of a finding or a check, the weakest and the largest."""
        weakest = [row.class_name or "" for row in self.ranked]
        failed = [check.row.class_name for check in self.results.checks if check.verdict == "fail"]
        largest = sorted(self.sizes, key=lambda name: -self.sizes[name])
        claims = (*self.singled_out, *failed, *weakest[:MOST_WEAKEST], *largest)
        return at_most(MOST_LABELS, dict.fromkeys((*weakest, *largest)), claims)

    @cached_property
    def singled_out(self) -> dict[str, Severity]:
        """The labels that a finding holds to be found less often than the others."""
        parts = innermost(self.finding) if self.finding and self.report.is_headline else []
        return {name: part.severity for part in parts if part.answer == "yes" for name in part.subjects}

    @cached_property
    def metrics(self) -> list[str]:
        """Of each label, after its separation."""
        rows = (self.report.row(id, class_name=name) for id in OF_EACH for name in self.shown)
        return list(dict.fromkeys(row.metric for row in rows if row.value is not None))

    @property
    def cuts(self) -> dict[str, CutInfo]:
        """Each label's own, at the headline threshold."""
        cuts = (self.report.cut(self.report.headline.threshold, class_name=name) for name in self.shown)
        return {cut.class_name or "": cut for cut in cuts if cut}

    @cached_property
    def has_own_cuts(self) -> bool:
        return len({(cut.cutoff, cut.flags) for cut in self.cuts.values()}) > 1

    def label_lines(self, value: Callable[[CutInfo], str]) -> Iterator[Line]:
        report, cuts = self.report, self.cuts
        for name in self.shown:
            marks = {"sensitivity": MARKS[self.singled_out.get(name, "none")]}
            rows = report.rows((self.separation, *self.metrics), class_name=name)
            yield line(
                verbatim_html(name),
                numbers.count(self.sizes[name]),
                [interval_cell(row, marks.get(row.metric, "")) for row in rows],
                value(cuts[name]) if self.has_own_cuts else None,
                key=name,
            )

    @property
    def thresholds(self) -> list[str | None]:
        """Those that have a column of figures over all labels."""
        names: list[str | None] = [threshold.name for threshold in self.results.thresholds]
        return at_most(MOST_THRESHOLDS, names, [self.report.headline.threshold]) if self.cuts else [None]

    @property
    def average_lines(self) -> Iterator[Line]:
        report = self.report
        for id in report.of_kind("threshold", "ranking"):
            rows = [report.row(id, threshold=name) for name in self.thresholds]
            if not report.metrics[id].of_labels and any(row.value is not None for row in rows):
                blind = report.charlatan(id)
                yield line(label(id), rows, "–" if blind.value is None else numbers.figure(blind))
