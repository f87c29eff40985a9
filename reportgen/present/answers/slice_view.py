"""What the answers about slices have in common."""

from reportgen.present import numbers
from reportgen.present.answers import AnswerView
from reportgen.present.results_view import ResultsView, innermost
from reportgen.results.conclusions import Finding
from reportgen.results.groups import SliceInfo


class SliceView(AnswerView):
    """A finding whose evidence is one slice's `own` figure, that of the `rest`, and their `difference`."""

    def __init__(self, report: ResultsView, finding: Finding) -> None:
        super().__init__(report, finding)
        self.own, self.rest, self.difference = (
            finding.evidence[part] for part in ("own", "rest", "difference")
        )

    @property
    def info(self) -> SliceInfo:
        wanted = (self.own.dataset, self.own.slice)
        return next(info for info in self.report.results.slices if (info.dataset, info.key) == wanted)

    @property
    def others(self) -> list[str]:
        """The other subjects that are a yes of the same severity."""
        alike = (
            p for p in self.finding.parts[1:] if (p.answer, p.severity) == ("yes", self.finding.severity)
        )
        return [subject for part in alike for subject in part.subjects]

    @property
    def largest_gap(self) -> str | None:
        """The most that any slice may fall short of its rest, or None if some may by any amount."""
        rows = filter(None, (part.evidence.get("difference") for part in innermost(self.finding)))
        is_error = self.report.task.metric(self.own.metric, self.own.class_name).better == "lower"
        ends = [row.upper if is_error else row.lower for row in rows]
        if None in ends:
            return None
        return numbers.limit(max((end or 0) if is_error else -(end or 0) for end in ends), self.own.metric)

    def concern_of(self, finding_id: str) -> Finding | None:
        """The part of another finding that names this slice as a concern."""
        parts = self.report.parts(finding_id)
        return next((p for p in parts if p.severity == "concern" and self.own.slice in p.subjects), None)
