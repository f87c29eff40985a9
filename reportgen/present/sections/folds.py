"""The range of each metric over the folds of a cross-validation."""

from functools import cached_property

from reportgen.present import numbers
from reportgen.present.grammar import label
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Line, line
from reportgen.results.groups import Folds


class FoldsView(SectionView):
    @property
    def applies(self) -> bool:
        return bool(self.results.folds)

    @cached_property
    def folds(self) -> Folds:
        """Of the headline dataset, or else of the first that is cross-validated."""
        return self.report.folds or self.results.folds[0]

    @property
    def pooled(self) -> list[str]:
        """The main metrics that are of all folds' rows together."""
        return [id for id in self.folds.pooled_metrics if id in self.report.shown("comparison")]

    @cached_property
    def ranges(self) -> dict[str, tuple[str, str]]:
        """By metric, the lowest and the highest figure of any fold."""
        report, ranges = self.report, {}
        ranking = report.shown("comparison", "ranking")[:1]
        for id in (report.headline.metric, *ranking, *report.shown("summary")):
            rows = (report.row(id, dataset=self.folds.dataset, slice=key) for key in self.folds.keys)
            if values := [row.value for row in rows if row.value is not None]:
                ranges[id] = (numbers.value_of(id, min(values)), numbers.value_of(id, max(values)))
        return ranges

    @property
    def lines(self) -> list[Line]:
        report, dataset = self.report, self.folds.dataset
        return [line(label(id), report.row(id, dataset=dataset), ends) for id, ends in self.ranges.items()]
