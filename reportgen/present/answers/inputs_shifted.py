"""For the words on `inputs_shifted`."""

from reportgen.present.answers import AnswerView
from reportgen.results.groups import BLANK


class View(AnswerView):
    @property
    def largest_psi(self) -> float:
        return max(float(part.details["upper"] or 0) for part in self.finding.parts)

    @property
    def has_gone_blank(self) -> bool:
        details = self.finding.details
        is_rising = float(details["after"] or 0) > float(details["before"] or 0)
        return is_rising and str(details["condition"]).endswith(BLANK)
