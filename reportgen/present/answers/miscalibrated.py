"""For the words on `miscalibrated`."""

from typing import Literal

from reportgen.present.answers import AnswerView
from reportgen.present.results_view import side


class View(AnswerView):
    @property
    def has_an_interval_without_one(self) -> bool:
        """Whether the ratio or the slope looks off in the tables, so that a bare "fine" would puzzle."""
        rows = filter(None, map(self.finding.evidence.get, ("ratio", "slope")))
        return any(side(row, 1) != "unclear" for row in rows)

    @property
    def clearest(self) -> Literal["totals", "worst_group", "slope"]:
        """The evidence to cite: one whose interval shows the fault, if there is any."""
        details, evidence = self.finding.details, self.finding.evidence
        if not details.get("worst_rows"):
            return "totals"
        shows = {part: side(row, 1) != "unclear" for part, row in evidence.items()}
        if self.finding.reason in ("too_high", "too_low") and shows.get("ratio", True):
            return "totals"
        low, given, high = (float(details[f"worst_{end}"] or 0) for end in ("lower", "predicted", "upper"))
        return "slope" if low <= given <= high and shows.get("slope") else "worst_group"
