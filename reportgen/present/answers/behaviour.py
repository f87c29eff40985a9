"""For the words on what the model does."""

from reportgen.present import numbers
from reportgen.present.answers import AnswerView
from reportgen.present.results_view import Outcomes, ResultsView
from reportgen.results.conclusions import Finding

DEPLOYED_CASES = 10_000


class View(AnswerView):
    def __init__(self, report: ResultsView, finding: Finding) -> None:
        super().__init__(report, finding)
        self.cut = report.cut(report.headline.threshold)
        self.counts = counts = self._over_labels() if report.task.has_several_labels else report.counts()
        self.positives = counts.tp + counts.fn if counts else 0
        self.negatives = counts.fp + counts.tn if counts else 0
        labels = report.results.finding("selective_labels")
        self.has_biased_labels = labels is not None and labels.reason == "biased"
        self.is_per_repeat = report.folds is not None and report.folds.repeats > 1

    @property
    def abstentions(self) -> float:
        """How many cases it gives no answer to."""
        answered = self.report.row("answered_share").value
        return 0 if answered is None else round((1 - answered) * sum(self.report.dataset.class_weights), 6)

    def _over_labels(self) -> Outcomes | None:
        """The counts of several labels added up, or None if some label's are undefined."""
        each = [self.report.counts(class_name=name) for name in self.report.results.classes]
        defined = [counts for counts in each if counts is not None]
        return Outcomes(*map(sum, zip(*defined, strict=True))) if len(defined) == len(each) else None

    @property
    def times(self) -> str:
        """How many times as common the commoner of catches and false alarms is."""
        assert self.counts
        return numbers.score(max(self.counts.fp / self.counts.tp, self.counts.tp / self.counts.fp), 2)

    @property
    def deployed_false_alarms(self) -> float | None:
        """In 10,000 cases at the deployment prevalence."""
        share = self.report.find("deployment", "fp").value
        return None if share is None else round(DEPLOYED_CASES * share) or DEPLOYED_CASES * share
