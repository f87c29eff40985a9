"""What every section's view has in common."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from reportgen.present.results_view import ResultsView, Where
from reportgen.present.selection import at_most
from reportgen.present.tables import Line, line
from reportgen.present.text import name_html
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Finding

MOST_MODELS = 12


class SectionView:
    """The choosing and arithmetic of one section. Its template, `content/ID.html`, has it as `view`.

    Every view is made for every page, so it does its work only when asked.
    """

    # The ids of the findings whose evidence the section holds. A concern among them brings it forward.
    findings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, report: ResultsView) -> None:
        self.report = report
        self.results = report.results

    @property
    def applies(self) -> bool:
        """Whether these results can have the section. It is still left out if it has no part to show."""
        raise NotImplementedError

    @property
    def is_switched(self) -> bool:
        """Whether a browser can turn the section to each other model and dataset to which it applies."""
        return False

    @property
    def where(self) -> Where:
        """The model and dataset that it is about, as arguments for a figure."""
        return {"model": self.report.model.name, "dataset": self.report.dataset.name}

    @property
    def finding(self) -> Finding | None:
        """The first of its `findings`, if the results answer that."""
        return self.results.finding(self.findings[0]) if self.findings else None

    def model_lines(self, names: Collection[str], metrics: Sequence[str]) -> list[Line]:
        """A line of figures for each model, or for the leading ones of many."""
        shown = at_most(MOST_MODELS, names, [self.report.model.name, *self.report.leading_models])
        return [line(name_html(name), self.report.rows(metrics, model=name)) for name in shown]

    def explains(self, check: CheckResult) -> bool:
        """Whether the section holds the evidence on a check. One that fails brings it forward."""
        return False
