"""What the curves of net benefit and of cost show, for their captions."""

import math
from functools import cached_property
from itertools import groupby

from reportgen.present import numbers
from reportgen.present.section_view import SectionView
from reportgen.results.conclusions import Finding
from reportgen.results.curves import DecisionCurves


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
    def risks(self) -> dict[float, bool]:
        """At each risk whose cut is published, whether the model beats both flagging all and none."""
        assert self.curves is not None
        points = zip(
            self.curves.risk, self.curves.models[self.report.model.name], self.curves.flag_all, strict=True
        )
        return {
            risk: benefit > max(flag_all, 0) + numbers.RESIDUE
            for risk, benefit, flag_all in points
            if benefit is not None
        }

    @property
    def has_gaps(self) -> bool:
        """Whether some risk is not published, so that nothing is known of it."""
        return self.curves is not None and len(self.risks) < len(self.curves.risk)

    @property
    def useful_risks(self) -> list[list[float]]:
        """Each run of those risks at which it does, the longest first."""
        runs = (list(run) for wins, run in groupby(self.risks, self.risks.get) if wins)
        return sorted(runs, key=len, reverse=True)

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
