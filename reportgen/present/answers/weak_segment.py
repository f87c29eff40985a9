"""For the words on `weak_segment`."""

from reportgen.present.answers import AnswerView
from reportgen.present.results_view import Side, side
from reportgen.results.segments import Segment


class View(AnswerView):
    @property
    def worst(self) -> Segment:
        name = self.finding.evidence["own"].slice
        return next(each for each in self.report.results.segments if each.name == name)

    @property
    def beside_chance(self) -> Side:
        """What guessing gets for accuracy depends on a segment's classes, so none is set against it."""
        own = self.worst.own
        return "above" if own.metric == "accuracy" else side(own, 0.5)
