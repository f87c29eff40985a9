"""What can be shown of a dataset that has no labels yet."""

from collections.abc import Iterator

from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.present.tables import Line, line
from reportgen.present.text import name_html
from reportgen.results.rows import Row

MOST_DATASETS = 3
MOST_THRESHOLDS = 10


class ScoresView(SectionView):
    @property
    def applies(self) -> bool:
        return not self.report.has_labels

    @property
    def psi(self) -> Row | None:
        """The shift from the training dataset's scores."""
        gaps = self.results.gaps
        psi = self.report.find("gaps", "psi", versus=gaps[0].versus) if gaps else None
        return psi if psi and psi.value is not None else None

    @property
    def datasets(self) -> list[str]:
        return at_most(MOST_DATASETS, self.report.datasets, [self.report.dataset.name])

    @property
    def lines(self) -> Iterator[Line]:
        report = self.report
        names: list[str | None] = [None]
        if report.model.has_scores:
            names = [threshold.name for threshold in self.results.thresholds]
        for name in at_most(MOST_THRESHOLDS, names, [report.headline.threshold]):
            rows = [report.row("detection_prevalence", dataset=one, threshold=name) for one in self.datasets]
            if any(row.value is not None for row in rows):
                yield line(name_html(name or report.model.name), rows)
