"""The model beside rules that ignore the case, and where the positive class is rarer or commoner."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reportgen.present import numbers
from reportgen.present.grammar import label
from reportgen.present.results_view import Side, side
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Cell, Line, estimate_cell, line

# With one class this many times another, even an accuracy above the charlatan's needs explaining.
LOPSIDED = 3
RULES = ("charlatan", "contrarian", "coin")


class Crowd(NamedTuple):
    """What happens to a round number of cases, in whole cases."""

    positives: int
    caught: int
    missed: int
    negatives: int
    false_alarms: int
    left_alone: int

    @classmethod
    def of(cls, size: int, prevalence: float, tp: float, fp: float) -> "Crowd":
        """From shares of all cases."""
        positives = round(prevalence * size)
        negatives = size - positives
        caught, alarms = min(round(tp * size), positives), min(round(fp * size), negatives)
        return cls(positives, caught, positives - caught, negatives, alarms, negatives - alarms)


class ImbalanceView(SectionView):
    findings = ("beats_chance",)

    @property
    def applies(self) -> bool:
        return self.report.classes_present > 1 and self.finding is not None

    @cached_property
    def shares(self) -> dict[str, float]:
        """Of each class that occurs."""
        weights = self.report.dataset.class_weights
        pairs = zip(self.results.classes, weights, strict=True)
        return {name: weight / sum(weights) for name, weight in pairs if weight}

    @property
    def rarest(self) -> str:
        return min(self.shares, key=self.shares.__getitem__)

    @property
    def is_even(self) -> bool:
        return bool(self.finding and self.finding.details.get("even_classes"))

    @property
    def abstains(self) -> bool:
        """The blind rules answer every case, so tables of them would not be like for like."""
        return bool(self.finding and self.finding.details.get("on_answered"))

    @property
    def accuracy_side(self) -> Side:
        return side(self.report.find("leads", "accuracy", versus="charlatan"), 0)

    @property
    def could_mislead(self) -> bool:
        """Whether the lesson is given in full, and not in a paragraph."""
        if self.is_even or self.abstains or self.report.task.has_several_labels:
            return False
        is_lopsided = max(self.shares.values()) >= LOPSIDED * min(self.shares.values())
        return self.accuracy_side != "above" or (is_lopsided and not self.report.is_monitoring)

    @property
    def rules(self) -> list[str]:
        return [rule for rule in RULES if self.report.baseline(rule, "accuracy").value is not None]

    @cached_property
    def metrics(self) -> list[str]:
        """Those that a blind rule can do well on come first. Page 1 has each class's own share."""
        shown = self.report.shown("imbalance", "threshold")
        proof = [id for id in ("balanced_accuracy", "kappa", "mcc") if id in shown]
        return [id for id in shown if id not in (*proof, "sensitivity", "specificity")] + proof

    @property
    def fooled(self) -> list[str]:
        """The metrics on which some blind rule does as well as the model."""
        return [id for id in self.metrics if any(self._matches(rule, id) for rule in self.rules)]

    def rule_lines(self, glosses: Mapping[str, str]) -> Iterator[Line]:
        report = self.report
        for id in self.metrics:
            name = Cell(label(id), f"({glosses[id]})" if id in glosses else "", style="glossed")
            blind = [
                estimate_cell(report.baseline(rule, id), "fooled" if self._matches(rule, id) else "muted")
                for rule in self.rules
            ]
            yield line(name, report.row(id), blind, style="ruled" if id == "balanced_accuracy" else "")

    @property
    def shows_prevalences(self) -> bool:
        """Even classes are often so by design, and then what matters is the prevalence in use."""
        is_wanted = self.could_mislead or self.results.settings.deployment_prevalence is not None
        return is_wanted and not self.abstains and self.report.prevalence_curves is not None

    @property
    def other_prevalence(self) -> float:
        """The one in use, or else a half."""
        return self.results.settings.deployment_prevalence or 0.5

    @property
    def changes(self) -> Iterator[tuple[str, str, str]]:
        """Each metric that would read differently at the other prevalence, its figure there, and here."""
        for id in ("precision", "accuracy"):
            there, here = numbers.value_of(id, self._at(self.other_prevalence)[id]), self.report.row(id)
            if here.value is not None and there != numbers.figure(here):
                yield id, there, numbers.figure(here)

    @property
    def moving(self) -> list[str]:
        """The metrics that prevalence moves visibly."""
        series = {
            id: [value for value in self._sweep[id] if value is not None]
            for id in ("accuracy", "precision", "f1")
        }
        return [id for id, values in series.items() if values and max(values) - min(values) > 0.01]

    @cached_property
    def size(self) -> int:
        """A power of ten at which the rarer class has at least 20 cases."""
        rarest = min(min(share, 1 - share) for share in self._prevalences)
        return 10 ** max(math.ceil(math.log10(20 / rarest)), 3)

    def crowd_lines(self, names: Sequence[str]) -> Iterator[Line]:
        """For the model, the charlatan, and the model deployed. `names` are those of a crowd's fields."""
        report, size = self.report, self.size
        points = [(share, self._at(share)) for share in self._prevalences]
        own, *deployed = (Crowd.of(size, share, at["tp"] or 0, at["fp"] or 0) for share, at in points)
        share = self._prevalences[0]
        blind = Crowd.of(size, share, share, 1 - share) if report.commonest else Crowd.of(size, share, 0, 0)
        for name, field, *counts in zip(names, Crowd._fields, own, blind, *deployed, strict=True):
            is_class = field in ("positives", "negatives")
            yield line(name, map(numbers.count, counts), style="strong" if is_class else "inner")
        for id in ("accuracy", "precision", "cost"):
            if id in report.measured:
                rows = [report.row(id), report.charlatan(id)]
                rows += [report.find("deployment", id) for _ in deployed]
                yield line(label(id), map(estimate_cell, rows), style="ruled" if id == "accuracy" else "")

    def _matches(self, rule: str, metric: str) -> bool:
        blind, own = self.report.baseline(rule, metric).value, self.report.row(metric).value
        return blind is not None and own is not None and blind >= own - numbers.RESIDUE

    @property
    def _sweep(self) -> Mapping[str, Sequence[float | None]]:
        assert self.report.prevalence_curves is not None
        return self.report.prevalence_curves.sweep

    @property
    def _prevalences(self) -> list[float]:
        """The observed one, and that in use if the spec gives it."""
        curves = self.report.prevalence_curves
        assert curves is not None
        positions = (curves.observed_position, curves.deployment_position)
        return [curves.sweep["prevalence"][at] or 0 for at in positions if at is not None]

    def _at(self, prevalence: float) -> dict[str, float | None]:
        distances = [abs((share or 0) - prevalence) for share in self._sweep["prevalence"]]
        return {metric: series[distances.index(min(distances))] for metric, series in self._sweep.items()}
