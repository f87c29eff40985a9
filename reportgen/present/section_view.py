"""What every section's view has in common."""

from typing import ClassVar

from reportgen.present.results_view import ResultsView
from reportgen.results.checks import CheckResult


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

    def explains(self, check: CheckResult) -> bool:
        """Whether the section holds the evidence on a check. One that fails brings it forward."""
        return False
