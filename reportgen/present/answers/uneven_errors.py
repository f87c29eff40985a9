"""For the words on `uneven_errors`."""

from reportgen.present.answers.slice_view import SliceView


class View(SliceView):
    @property
    def cases(self) -> float:
        """Those of the class that the rate is of."""
        rates = self.report.task.error_rates(self.report.results.classes)
        return self.info.class_rows[rates.index((self.own.metric, self.own.class_name))]

    @property
    def prevalence_differs(self) -> bool:
        return any(part.id == "prevalence_differs" for part in self.finding.parts[0].parts)
