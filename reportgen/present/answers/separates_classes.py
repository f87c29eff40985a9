"""For the words on `separates_classes`."""

from reportgen.judge.findings.skill import SLIGHT
from reportgen.present.answers import AnswerView
from reportgen.present.results_view import side


class View(AnswerView):
    @property
    def may_have_skill(self) -> bool:
        """Whether more cases could still show more than a slight one."""
        return side(self.finding.evidence["ranking"], 0.5 + SLIGHT) != "below"
