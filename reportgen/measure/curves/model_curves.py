"""What the charts of one scored two-class model are drawn from, on a whole dataset."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.curves.histogram import HistogramGrid
from reportgen.measure.curves.net_benefit import Benefit, benefit_of_probabilities, risks_around
from reportgen.measure.curves.published_cuts import PublishedCuts, choose_cuts, least_rows
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.curves.sweep import roc_band, sweep_curves
from reportgen.measure.curves.tenths import Runs
from reportgen.measure.cuts.ordering import Order
from reportgen.measure.plan import Plan
from reportgen.results.curves import Curves
from reportgen.stats.arrays import FloatArray
from reportgen.stats.binning import edges_of_cuts
from reportgen.stats.curve_resampling import CurveResampler

CURVE_BUCKETS = 256
FEWEST_FOR_BANDS = 500
"""A band takes a quarter of the replicates, but at least this many, which makes it smooth to the eye."""


class ModelCurves:
    def __init__(self, cases: Cases, plan: Plan, model: str, order: Order, cuts: Mapping[str, float]) -> None:
        """`cuts` are keys, by threshold."""
        self._cases, self._plan, self._model, self._cuts = cases, plan, model, cuts
        target, is_probability = plan.targets[model], model in plan.inputs.probability_models
        self._risks = (
            risks_around(cases.class_weights) if is_probability and cases.class_rows.all() else np.empty(0)
        )
        self._histogram = HistogramGrid.spanning(order.knots, target.sign, is_probability)
        self._grid = np.append(-self._risks, self._histogram.keys)
        # The rows on a cut lie between the edges that it has with and without them.
        keys = np.nan_to_num(list(cuts.values()), nan=np.inf, posinf=np.inf, neginf=-np.inf)
        around_cuts = np.array([edges_of_cuts(keys, order.precision, side) for side in (False, True)])
        edges = np.append(around_cuts, edges_of_cuts(self._grid, order.precision, plan.inclusive))
        # A budget's replicates are paired with other models', so they need the very same buckets.
        folding = cases.folding(
            cases.bucket_count if order.budgets else CURVE_BUCKETS * cases.repeats, plan.resampler.seed
        )
        scores = self.scores = ScoreTally.of(cases, target, order, edges, is_probability, folding)
        below, above = scores.rows_flagged[scores.boundaries(around_cuts)]
        self.rows_on_cut: dict[str, int] = dict(zip(cuts, (above - below).tolist(), strict=True))

    @cached_property
    def resampling(self) -> CurveResampler:
        cases, plan = self._cases, self._plan
        resampler, units = plan.resampler_for(cases), cases.units
        return CurveResampler(
            resampler,
            list(plan.spec.models).index(self._model),
            units.sizes(units.correlation(self._by_knot) if cases.clusters else 0),
            units.widening(plan.confidence) if resampler.smoothed else np.ones(2),
        )

    def curves(self, dataset: str) -> Curves:
        cases, plan, scores, published = self._cases, self._plan, self.scores, self._published
        target = plan.targets[self._model]
        amounts = scores.flagged_in(cases.viewed(plan.priced), target) if plan.has_cost_columns else None
        curves = sweep_curves(dataset, self._model, plan, scores, self._cuts, published, amounts)
        curves.histogram = self._histogram.histogram(scores, published)
        if cases.class_rows.all():
            curves.band = roc_band(self._by_knot, self._for_bands, plan.confidence)
        cutoffs = {
            boundary: key * target.sign + 0.0 for key, boundary in reversed(published.boundaries.items())
        }
        Runs(cases, scores, least_rows(cases, plan), plan.confidence).add_to(curves, cutoffs)
        return curves

    def benefit(self) -> Benefit | None:
        """The decision curve, if the scores are probabilities."""
        if not len(self._risks):
            return None
        return benefit_of_probabilities(
            self.scores, self._published, self._for_bands, self._risks, self._plan.confidence
        )

    @cached_property
    def _published(self) -> PublishedCuts:
        least = least_rows(self._cases, self._plan)
        return choose_cuts(self.scores, self._cuts.values(), self._grid, least, self._plan.inclusive)

    @cached_property
    def _by_knot(self) -> FloatArray:
        return self.scores.between(self.scores.knots)

    @property
    def _for_bands(self) -> CurveResampler:
        resampler = self.resampling.resampler
        return replace(
            self.resampling, resampler=resampler.with_at_most(max(resampler.resamples // 4, FEWEST_FOR_BANDS))
        )
