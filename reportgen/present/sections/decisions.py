"""What the curves of net benefit and of cost show, for their captions."""

import math
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from reportgen.present import numbers
from reportgen.present.section_view import SectionView
from reportgen.results.conclusions import Finding
from reportgen.results.curves import DecisionCurves


class Gains(NamedTuple):
    """Where the model's net benefit is above both that of flagging all and that of flagging none."""

    # Of the risks whose cut is published, at how many it is.
    wins: int
    shown: int
    # Each run of such risks, the longest first. Empty if some risk is not published, and so not known.
    stretches: list[list[float]]


class DecisionsView(SectionView):
    findings = ("pays_costs",)

    @property
    def applies(self) -> bool:
        return bool(self.curves or self.finding)

    @cached_property
    def curves(self) -> DecisionCurves | None:
        """None for a model in use, whose cut is settled."""
        return None if self.report.is_monitoring else self.report.decision_curves

    @property
    def fixed_models(self) -> list[str]:
        """Those whose calls stay the same at every risk, for want of probabilities."""
        drawn = self.curves.models if self.curves else {}
        return [
            model.name for model in self.report.models if model.name in drawn and not model.is_probability
        ]

    @cached_property
    def gains(self) -> Gains:
        assert self.curves is not None
        benefits = self.curves.models[self.report.model.name]
        points = [
            (risk, benefit > max(flag_all, 0) + numbers.RESIDUE)
            for risk, benefit, flag_all in zip(self.curves.risk, benefits, self.curves.flag_all, strict=True)
            if benefit is not None
        ]
        runs = [[risk for risk, _ in run] for wins, run in groupby(points, lambda point: point[1]) if wins]
        stretches = sorted(runs, key=len, reverse=True) if None not in benefits else []
        return Gains(sum(map(len, runs)), len(points), stretches)

    @property
    def observed_costs(self) -> Finding | None:
        """The finding on costs, at the prevalence that was observed."""
        finding = self.finding
        return finding.parts[0] if finding and finding.details["deployed"] else finding

    @property
    def cheapest(self) -> tuple[float | None, bool]:
        """The cheapest published cut, or None if flagging all or none is as cheap; and whether all is."""
        sweep = self.report.curves[self.report.model.name].sweep
        costs = [cost or 0 for cost in sweep["cost"]]
        points = zip(costs, sweep["cutoff"], strict=True)
        lowest, cut = min(((cost, cut) for cost, cut in points if cut is not None), default=(math.inf, None))
        return cut if lowest < min(costs[0], costs[-1]) else None, costs[-1] < costs[0]
