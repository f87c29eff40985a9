"""The same model where the positive class is rarer or commoner."""

import math
from functools import cached_property
from typing import NamedTuple

from reportgen.present.results_view import ResultsView
from reportgen.results.curves import PrevalenceCurves


class Crowd(NamedTuple):
    """What happens to a round number of cases, in whole cases."""

    positives: int
    caught: int
    negatives: int
    false_alarms: int

    @property
    def missed(self) -> int:
        return self.positives - self.caught

    @property
    def left_alone(self) -> int:
        return self.negatives - self.false_alarms


class PrevalenceView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report

    @cached_property
    def curves(self) -> PrevalenceCurves | None:
        key = (self._report.dataset.name, self._report.model.name)
        for curves in self._report.results.prevalence_curves:
            if (curves.dataset, curves.model) == key:
                is_defined = curves.sweep["balanced_accuracy"][curves.observed_position] is not None
                return curves if is_defined else None
        return None

    @property
    def here(self) -> dict[str, float | None]:
        return self._at(self._curves.observed_position)

    @property
    def far(self) -> dict[str, float | None]:
        """The figures at one prevalence far from the observed one."""
        shares = [share or 0 for share in self._curves.sweep["prevalence"]]
        aim = 0.01 if 0.2 < shares[self._curves.observed_position] < 0.8 else 0.5
        return self._at(min(range(len(shares)), key=lambda position: abs(shares[position] - aim)))

    def moves(self, metric: str) -> bool:
        values = [value for value in self._curves.sweep[metric] if value is not None]
        return max(values, default=0) - min(values, default=0) > 0.01

    @cached_property
    def size(self) -> int:
        """A power of ten at which the rarer class has at least 20 cases."""
        shares = [point["prevalence"] or 0 for point in self._points]
        rarest = min(min(share, 1 - share) for share in shares)
        return 10 ** max(math.ceil(math.log10(20 / rarest)), 3)

    @property
    def crowds(self) -> list[Crowd]:
        """For the model, the charlatan, and the model at the deployment prevalence if there is one."""
        crowds = []
        for point in self._points:
            positives, caught, alarms = (
                round((point[key] or 0) * self.size) for key in ("prevalence", "tp", "fp")
            )
            negatives = self.size - positives
            crowds.append(Crowd(positives, min(caught, positives), negatives, min(alarms, negatives)))
        positives, _, negatives, _ = crowds[0]
        flags_all = self._report.commonest == 1
        crowds.insert(1, Crowd(positives, positives * flags_all, negatives, negatives * flags_all))
        return crowds

    @property
    def _curves(self) -> PrevalenceCurves:
        assert self.curves is not None
        return self.curves

    @property
    def _points(self) -> list[dict[str, float | None]]:
        positions = (self._curves.observed_position, self._curves.deployment_position)
        return [self._at(position) for position in positions if position is not None]

    def _at(self, position: int) -> dict[str, float | None]:
        return {metric: series[position] for metric, series in self._curves.sweep.items()}
