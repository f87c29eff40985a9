"""What page 1 says of the inputs that moved."""

from reportgen.present.answers import AnswerView
from reportgen.present.answers.amounts import at_most_text
from reportgen.results.groups import BLANK


class View(AnswerView):
    @property
    def largest_psi(self) -> str:
        return at_most_text("psi", max(float(part.details["upper"] or 0) for part in self.finding.parts))

    @property
    def has_gone_blank(self) -> bool:
        details = self.finding.details
        is_rising = float(details["after"] or 0) > float(details["before"] or 0)
        return is_rising and str(details["condition"]).endswith(BLANK)
