"""What the curves of net benefit, of cost and of errors show, for their captions."""

import math
from functools import cached_property
from itertools import groupby

from reportgen.present import numbers
from reportgen.present.results_view import ResultsView
from reportgen.results.curves import Curves, DecisionCurves


class DecisionsView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report

    @cached_property
    def curves(self) -> DecisionCurves | None:
        report = self._report
        found = (curves for curves in report.results.decisions if curves.dataset == report.dataset.name)
        return next((curves for curves in found if report.model.name in curves.models), None)

    @property
    def useful_risks(self) -> list[list[float]]:
        """Each stretch of risks at which the model beats flagging all and none, the longest first."""
        assert self.curves is not None
        benefits = self.curves.models[self._report.model.name]
        triples = zip(self.curves.risk, benefits, self.curves.flag_all, strict=True)
        points = [(risk, benefit, flag_all) for risk, benefit, flag_all in triples if benefit is not None]
        stretches = groupby(points, lambda point: point[1] > max(point[2], 0) + numbers.RESIDUE)
        return sorted(
            ([point[0] for point in points] for wins, points in stretches if wins), key=len, reverse=True
        )

    @staticmethod
    def cheapest(curves: Curves) -> tuple[float | None, bool]:
        """The cut with the lowest cost, or None if flagging all or none is as cheap; and whether all is."""
        costs = [cost or 0 for cost in curves.sweep["cost"]]
        points = zip(costs, curves.sweep["cutoff"], strict=True)
        lowest, cut = min(((cost, cut) for cost, cut in points if cut is not None), default=(math.inf, None))
        return cut if lowest < min(costs[0], costs[-1]) else None, costs[-1] < costs[0]

    @staticmethod
    def evenest(curves: Curves) -> tuple[float, float]:
        """The highest share that sensitivity and specificity both reach, and the cut at which they do."""
        points = zip(*(curves.sweep[name] for name in ("cutoff", "sensitivity", "specificity")), strict=True)
        return max(
            (min(caught or 0, cleared or 0), cut) for cut, caught, cleared in points if cut is not None
        )
