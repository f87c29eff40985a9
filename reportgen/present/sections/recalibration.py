"""Each recalibrated model's two numbers, and what they do to the Brier score."""

from typing import NamedTuple

from reportgen.present.section_view import SectionView
from reportgen.results.recalibration import Recalibration
from reportgen.results.rows import Row

# Enough for scores that are worked out from these to match the report's.
DIGITS = 6


class Mend(NamedTuple):
    fit: Recalibration
    intercept: str
    slope: str
    # The Brier scores of the source and of the new model. A source that is no probability has none.
    before: Row | None
    after: Row
    # Whether the figures are of rows that fitted it, or of a copy of them.
    is_optimistic: bool


class RecalibrationView(SectionView):
    @property
    def applies(self) -> bool:
        return bool(self.results.recalibrations)

    @property
    def mends(self) -> list[Mend]:
        return list(map(self._mend, self.results.recalibrations))

    def _mend(self, fit: Recalibration) -> Mend:
        report = self.report
        originals = {data.name: data.copy_of or data.name for data in self.results.datasets}
        return Mend(
            fit,
            intercept=f"{fit.intercept:.{DIGITS}g}",
            slope=f"{fit.slope:.{DIGITS}g}",
            before=report.row("brier", model=fit.source) if fit.is_on_logit else None,
            after=report.row("brier", model=fit.model),
            is_optimistic=originals[fit.fitted_on] == originals[report.dataset.name],
        )
