"""For the words on `miscalibrated`."""

from reportgen.present.answers import AnswerView
from reportgen.present.answers.amounts import at_most_text
from reportgen.present.results_view import side


class View(AnswerView):
    @property
    def has_an_interval_without_one(self) -> bool:
        """Whether the ratio or the slope looks off in the tables, so that a bare "fine" would puzzle."""
        rows = filter(None, map(self.finding.evidence.get, ("ratio", "slope")))
        return any(side(row, 1) != "unclear" for row in rows)

    @property
    def largest_error(self) -> str:
        """The most that the probabilities may be off on average, in points."""
        return at_most_text("error_rate", float(self.finding.details["error_upper"] or 0))
