"""For the words on `better_model`."""

from reportgen.present.answers import AnswerView
from reportgen.present.results_view import ResultsView
from reportgen.results.conclusions import Finding

MOST_GAINS = 2


class View(AnswerView):
    def __init__(self, report: ResultsView, finding: Finding) -> None:
        super().__init__(report, finding)
        self.model = finding.evidence["difference"].model
        self.is_own = self.model == report.model.name
        pair = (self.model, report.results.reference)
        self.may_abstain = any(model.may_abstain for model in report.results.models if model.name in pair)
        rival = next(part for part in finding.parts if part.subjects == [self.model])
        # A finding may rest on a single metric, and then has no parts.
        self._grounds = rival.parts or [rival]
        self._gains = [part for part in self._grounds if part.answer == "yes"]
        self._losses = [part for part in self._grounds if part.reason == "worse"]
        # By `ranking`, `decisions` and `probabilities`.
        self.better_in = [part.details.get("ground") for part in self._gains]
        self.worse_in = [part.details.get("ground") for part in self._losses]
        self.has_ranking = any(part.details.get("ground") == "ranking" for part in self._grounds)

    @property
    def cited(self) -> list[Finding]:
        """The grounds whose figures are given."""
        return self._gains[:MOST_GAINS] + self._losses or [self.finding]

    @property
    def first(self) -> Finding:
        """The ground to cite where nothing is established."""
        return self._grounds[0]

    @property
    def other_better_models(self) -> list[str]:
        better = (part.subjects[0] for part in self.finding.parts if part.answer == "yes")
        return [model for model in better if model != self.model]
