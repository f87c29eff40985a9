"""Whether a recalibrated model is judged on the rows that fitted it."""

from reportgen.present.section_view import SectionView
from reportgen.results.recalibration import Recalibration


class RecalibrationView(SectionView):
    @property
    def applies(self) -> bool:
        return bool(self.results.recalibrations)

    def is_optimistic(self, fit: Recalibration) -> bool:
        """Whether the figures are of rows that fitted it, or of a copy of them."""
        originals = {data.name: data.copy_of or data.name for data in self.results.datasets}
        return originals[fit.fitted_on] == originals[self.report.dataset.name]
