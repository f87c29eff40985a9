"""Whose probabilities the section on calibration shows, and by which metrics."""

from collections.abc import Iterator
from functools import cached_property

from reportgen.present.section_view import SectionView
from reportgen.present.tables import Cell, Line, estimate_cell, line
from reportgen.results.curves import Curves
from reportgen.results.rows import Row


class CalibrationView(SectionView):
    findings = ("miscalibrated",)

    @property
    def applies(self) -> bool:
        return self.report.has_labels and bool(self._forecasts)

    @property
    def curves(self) -> Curves:
        """The headline model's, or else those of the first model that gives probabilities."""
        return self._forecasts[0]

    @property
    def metrics(self) -> list[str]:
        return self.report.of_kind("probability")

    @property
    def losses(self) -> list[str]:
        return [id for id in self.metrics if self.report.metrics[id].better == "lower"]

    @property
    def brier(self) -> tuple[Row, Row, Row]:
        """The model's, that of giving every case the prevalence, and the first minus the second."""
        report, model = self.report, self.curves.model
        lead = report.find("leads", "brier", model=model, versus="base_rate")
        return report.row("brier", model=model), report.baseline("base_rate", "brier"), lead

    @property
    def lines(self) -> Iterator[Line]:
        report = self.report
        for id in self.metrics:
            is_compared = id in report.shown("comparison")
            flat = estimate_cell(report.baseline("base_rate", id), "muted") if is_compared else Cell()
            yield line(report.metrics[id].label, report.row(id, model=self.curves.model), flat)

    @property
    def others(self) -> list[str]:
        return [curves.model for curves in self._forecasts[1:]]

    @cached_property
    def _forecasts(self) -> list[Curves]:
        return [curves for curves in self.report.curves.values() if curves.expected_positives is not None]
