"""For the words on `beats_chance`."""

from reportgen.judge.findings.skill import SLIGHT
from reportgen.present.answers import AnswerView
from reportgen.present.results_view import side


class View(AnswerView):
    @property
    def may_have_skill(self) -> bool:
        """Whether more cases could still show more than a slight one."""
        balanced, chance = (self.finding.evidence[part] for part in ("balanced", "chance"))
        return side(balanced, (chance.value or 0) + SLIGHT) != "below"
