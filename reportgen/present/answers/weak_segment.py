"""What page 1 says of the weak segments."""

from reportgen.present.answers.amounts import at_most_text
from reportgen.present.results_view import ResultsView, Side, side
from reportgen.results.conclusions import Finding
from reportgen.results.segments import Segment

CHANCE = 0.5
"""Of an AUC or a balanced accuracy."""


class View:
    def __init__(self, report: ResultsView, finding: Finding) -> None:
        self.finding = finding
        assert report.results.segment_search
        self.search, self.segments = report.results.segment_search, report.results.segments

    @property
    def worst(self) -> Segment:
        return next(each for each in self.segments if each.name == self.finding.evidence["own"].slice)

    @property
    def beside_chance(self) -> Side:
        """What guessing gets for accuracy depends on a segment's classes, so none is set against it."""
        return "above" if self.search.metric == "accuracy" else side(self.worst.own, CHANCE)

    @property
    def ruled_out(self) -> str | None:
        most = self.search.most_shortfall
        return None if most is None else at_most_text(self.search.metric, most)
