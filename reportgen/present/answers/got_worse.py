"""For the words on `got_worse`."""

from reportgen.present.answers import AnswerView
from reportgen.results.conclusions import Finding
from reportgen.results.rows import Row


class View(AnswerView):
    @property
    def _parts(self) -> list[Finding]:
        return [part for part in self.finding.parts if part.id == "got_worse"]

    @property
    def where(self) -> Row | None:
        return self.finding.evidence.get("where")

    @property
    def shown_by(self) -> tuple[str, str]:
        """The first and last period of the figure `recent`."""
        details, latest = self.finding.details, self.finding.evidence["latest"]
        return str(details.get("first", details["since"])), str(details.get("until", latest.slice))

    @property
    def is_at_a_cut(self) -> bool:
        return self.finding.evidence["baseline"].threshold is not None

    @property
    def also_fallen(self) -> list[str]:
        """Other metrics, of the same rows."""
        own = self.finding.details.get("slice")
        fallen = (p for p in self._parts[1:] if p.answer == "yes" and p.details.get("slice") == own)
        return [part.subjects[0] for part in fallen]

    @property
    def other_slices(self) -> int:
        """How many more have fallen."""
        return len(
            {part.details.get("slice") for part in self._parts} - {None, self.finding.details.get("slice")}
        )

    @property
    def risen(self) -> Row:
        """In a trade of errors, the change in the metric that gained."""
        others = (part for part in self._parts[1:] if part.subjects[0] in ("sensitivity", "specificity"))
        return next(others).evidence["change"]

    @property
    def open_falls(self) -> dict[str, float]:
        """For each metric in which a fall that matters is not ruled out, the largest such fall."""
        watched = [*self.report.task.watched, "answered_share"]
        open_parts = (part for part in self._parts if part.answer == "not_established")
        falls: dict[str, float] = {}
        for part in sorted(open_parts, key=lambda part: watched.index(part.subjects[0])):
            if (lower := part.evidence["change"].lower) is not None and lower < 0:
                falls.setdefault(part.subjects[0], lower)
        return falls
