"""For the words on `uneven_errors`."""

from typing import Literal

from reportgen.present.answers.slice_view import SliceView


class View(SliceView):
    @property
    def cases(self) -> float:
        """Those of the class that the rate is of."""
        rates = self.report.task.error_rates(self.report.results.classes)
        return self.info.class_rows[rates.index((self.own.metric, self.own.class_name))]

    @property
    def other_slices(self) -> dict[str, list[str | None]]:
        """By error rate, the others of the same column that are singled out as gravely."""
        others: dict[str, list[str | None]] = {}
        for part in self.finding.parts[0].parts:
            if (part.id, part.answer, part.severity) == (self.finding.id, "yes", self.finding.severity):
                row = part.evidence["own"]
                if row.slice not in (self.own.slice, *others.get(row.metric, ())):
                    others.setdefault(row.metric, []).append(row.slice)
        return others

    @property
    def recalibration(self) -> Literal["narrows", "widens"] | None:
        """What mending the slice's misjudged risk would do to its gap."""
        misjudged = self.concern_of("misjudged_slice")
        if misjudged is None:
            return None
        return "narrows" if misjudged.details["understated"] == (self.own.metric == "fnr") else "widens"

    @property
    def prevalence_differs(self) -> bool:
        return any(part.id == "prevalence_differs" for part in self.finding.parts[0].parts)
