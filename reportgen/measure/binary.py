"""Every figure of a two-class model with scores on a whole dataset, and of a published table."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.measure.calls import UNREACHABLE, BlockCache, CallsAtCuts, calls_of, cells_of_table
from reportgen.measure.cases import Cases
from reportgen.measure.contrasts.duplicates import SAME_AUC
from reportgen.measure.curves.histogram import HistogramGrid
from reportgen.measure.curves.net_benefit import Benefit, benefit_of_probabilities, risks_around
from reportgen.measure.curves.published_cuts import choose_cuts, least_rows
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.curves.sweep import BAND_RATES, roc_band, sweep_curves
from reportgen.measure.curves.tenths import Runs
from reportgen.measure.cuts.ordering import Order, Questions, order_scores, paired_variance
from reportgen.measure.estimates import (
    NO_PROBABILITIES,
    NO_SCORES,
    NOT_A_SIMPLE_SAMPLE,
    OF_THE_REFERENCE,
    Estimate,
    measured,
    undefined,
)
from reportgen.measure.figures import ClassicalResult, Figures
from reportgen.measure.forecasts import measure_forecasts
from reportgen.measure.plan import Plan
from reportgen.results.curves import Band, Curves
from reportgen.spec.models import PublishedTable
from reportgen.stats.arrays import FloatArray
from reportgen.stats.binning import edges_of_cuts
from reportgen.stats.classical import Inference
from reportgen.stats.counts import ONE_CLASS
from reportgen.stats.cuts import Rule
from reportgen.stats.metrics import BINARY
from reportgen.stats.probability import WITHOUT_CERTAIN, Forecasts
from reportgen.stats.smoothing import as_counts, ranking_shifts
from reportgen.workers import Handle

NO_VARIANCE = "its interval needs at least two cases of each class"
DELONG = BINARY["roc_auc_delong"]


@dataclass
class Ranked:
    """The scored models in order."""

    orders: dict[str, Order] = field(default_factory=dict)
    # For a simple sample: each one's AUC minus the reference's, and DeLong's variance of that.
    auc_gains: dict[str, tuple[float, float]] = field(default_factory=dict)


@dataclass
class ScoredMeasure(Figures):
    """With what its charts are drawn from."""

    curves: Curves | None = None
    rows_on_cut: dict[str, int] = field(default_factory=dict)
    forecasts: Forecasts | None = None
    benefit: Benefit | None = None


def rank_models(
    cases: Cases,
    plan: Plan,
    rules: Mapping[str, Rule],
    duplicates: Collection[str] = (),
    *,
    compare: bool = True,
) -> Ranked:
    """`duplicates` are the models whose scores agree with the reference's."""
    paired = compare and cases.is_simple_sample and plan.reference in plan.targets and len(plan.targets) > 1
    questions = Questions(
        plan.metrics.of_kind("ranking"),
        rules,
        variance=cases.is_simple_sample,
        placements=paired,
        tenths=True,
    )
    ranked = Ranked()
    reference: list[Handle] = []
    if plan.reference in plan.targets:
        ranked.orders[plan.reference], reference = order_scores(
            cases, plan.targets[plan.reference], questions
        )

    def rank(model: str) -> None:
        ranked.orders[model], placements = order_scores(cases, plan.targets[model], questions)
        if paired:
            gain = ranked.orders[model].values["roc_auc"] - ranked.orders[plan.reference].values["roc_auc"]
            is_duplicate = model in duplicates and abs(gain) <= SAME_AUC
            ranked.auc_gains[model] = (
                (0, 0) if is_duplicate else (gain, paired_variance(cases, placements, reference))
            )

    cases.side_by_side(rank, [model for model in plan.targets if model != plan.reference])
    return ranked


def paired_test(plan: Plan, ranked: Ranked, model: str) -> ClassicalResult:
    """DeLong's test of a model against the reference."""
    if model not in plan.targets:
        note = NO_SCORES
    elif plan.reference not in plan.targets:
        note = f"{NO_SCORES} {OF_THE_REFERENCE}"
    elif model not in ranked.auc_gains:
        note = NOT_A_SIMPLE_SAMPLE
    else:
        return _delong(DELONG.compute(*ranked.auc_gains[model], plan.confidence, paired=True), plan.reference)
    return ClassicalResult(DELONG, Inference(), note=note, versus=plan.reference)


def _delong(found: Inference, versus: str | None = None) -> ClassicalResult:
    lacks_interval = np.isfinite(found.value) and np.isnan(found.lower)
    return ClassicalResult(DELONG, found, note=NO_VARIANCE if lacks_interval else None, versus=versus)


def measure_table(table: PublishedTable, plan: Plan, model: str) -> Figures:
    cells = cells_of_table(table, plan.smoother(model, np.ones(2)))
    return Figures(
        calls={None: calls_of(cells, plan)},
        overall=undefined(plan.metrics.of_kind("ranking", "probability"), NO_SCORES),
        references=[
            *_classical_results(None, cells[0], plan, is_simple_sample=True),
            ClassicalResult(DELONG, Inference(), note=NO_SCORES),
        ],
    )


def _classical_results(
    threshold: str | None, cells: FloatArray, plan: Plan, is_simple_sample: bool
) -> Iterator[ClassicalResult]:
    note = UNREACHABLE if np.isnan(cells).any() else None if is_simple_sample else NOT_A_SIMPLE_SAMPLE
    for metric in BINARY.of_kind("classical"):
        if metric is not DELONG:
            found = Inference() if note else metric.compute(as_counts(cells), plan.confidence)
            yield ClassicalResult(metric, found, threshold, note)


def measure_models(
    dataset: str,
    cases: Cases,
    plan: Plan,
    ranked: Ranked,
    cuts: Mapping[str, Mapping[str, float]],
    *,
    with_charts: bool = True,
) -> dict[str, Figures]:
    """The models that have scores. `cuts` are keys, by model and threshold."""
    cache = CallsAtCuts.new_cache(plan)

    def measure(model: str) -> Figures:
        return _ScoredModel(dataset, cases, plan, ranked.orders[model], model, cuts[model]).measure(
            cache, with_charts
        )

    models = list(plan.targets)
    return dict(zip(models, cases.side_by_side(measure, models), strict=True))


class _ScoredModel:
    """Tallies one model's rows, and makes its figures and charts from that tally."""

    def __init__(
        self, dataset: str, cases: Cases, plan: Plan, order: Order, model: str, cuts: Mapping[str, float]
    ) -> None:
        self.dataset, self.cases, self.plan, self.model, self.cuts = dataset, cases, plan, model, cuts
        target = plan.targets[model]
        is_probability = model in plan.inputs.probability_models
        has_risks = is_probability and cases.class_rows.all()
        self.risks = risks_around(cases.class_weights) if has_risks else np.empty(0)
        self.histogram_grid = HistogramGrid.spanning(order.knots, target.sign, is_probability)
        self.grid = np.append(-self.risks, self.histogram_grid.keys)
        # The rows on a cut lie between the edges that it has with and without them.
        keys = np.nan_to_num(list(cuts.values()), nan=np.inf, posinf=np.inf, neginf=-np.inf)
        self.around_cuts = np.array([edges_of_cuts(keys, order.precision, side) for side in (False, True)])
        edges = np.append(self.around_cuts, edges_of_cuts(self.grid, order.precision, plan.inclusive))
        self.scores = ScoreTally.of(cases, target, order, edges, is_probability)
        boundaries, self.tied = self.scores.ranking_bins(cases)
        self.ranking_tally = self.scores.between(boundaries)
        self.smoother = plan.smoother_for(cases, model, self.ranking_tally)

    def measure(self, cache: BlockCache, with_charts: bool) -> ScoredMeasure:
        cases, plan, scores = self.cases, self.plan, self.scores
        calls: Any = CallsAtCuts(scores, self.cuts, plan, self.smoother, cache)
        below, above = scores.rows_flagged[scores.boundaries(self.around_cuts)]
        ranking, band = self._ranking_estimates(with_charts and bool(cases.class_rows.all()))
        measure = ScoredMeasure(
            calls=ChainMap({}, calls),
            overall=ranking,
            rows_on_cut=dict(zip(self.cuts, (above - below).tolist(), strict=True)),
        )
        if scores.forecasts is None:
            measure.overall += undefined(BINARY.of_kind("probability"), NO_PROBABILITIES)
        else:
            measure.forecasts = measure_forecasts(cases, scores, scores.forecasts, self.smoother)
            measure.overall += self._forecast_estimates(measure.forecasts, scores.forecasts.certain_and_wrong)

        for threshold, cells in zip(self.cuts, calls.observed(), strict=True):
            measure.references += _classical_results(threshold, cells, plan, cases.is_simple_sample)
        delong = ClassicalResult(DELONG, Inference(), note=NOT_A_SIMPLE_SAMPLE)
        if cases.is_simple_sample:
            order = scores.order
            delong = _delong(DELONG.compute(order.values["roc_auc"], order.auc_variance, plan.confidence))
        measure.references.append(delong)
        if with_charts:
            self._add_charts(measure, band)
        return measure

    def _ranking_estimates(self, with_band: bool) -> tuple[list[Estimate], Band | None]:
        order, metrics = self.scores.order, self.plan.metrics.of_kind("ranking")
        resampled = [metric for metric in metrics if metric.has_interval]
        band_at = BAND_RATES if with_band else None
        shifts = ranking_shifts(self.ranking_tally, self.tied, resampled, self.smoother, band_at)
        replicates = {
            metric.id: order.centres[metric.id] + shifts[:, place].astype(float)
            for place, metric in enumerate(resampled)
        }
        heights = shifts[:, len(resampled) :]
        return (
            [Estimate(metric, order.values[metric.id], replicates.get(metric.id)) for metric in metrics],
            None if band_at is None else roc_band(heights, order.knots, self.plan.confidence),
        )

    def _forecast_estimates(self, forecasts: Forecasts, certain_and_wrong: int) -> list[Estimate]:
        """The fits have several ways to be undefined, and the note names the one that applies."""

        def with_note(fit: Estimate) -> Estimate:
            if np.isnan(fit.value):
                return fit if self.cases.class_rows.all() else fit._replace(note=ONE_CLASS)
            return fit._replace(note=WITHOUT_CERTAIN) if certain_and_wrong else fit

        return [
            with_note(estimate) if estimate.metric.id.startswith("calibration") else estimate
            for estimate in measured(BINARY.of_kind("probability"), forecasts)
        ]

    def _add_charts(self, measure: ScoredMeasure, band: Band | None) -> None:
        plan, scores, least = self.plan, self.scores, least_rows(self.cases, self.plan)
        published = choose_cuts(scores, self.cuts.values(), self.grid, least, plan.inclusive)
        curves = measure.curves = sweep_curves(self.dataset, self.model, plan, scores, self.cuts, published)
        curves.band, curves.histogram = band, self.histogram_grid.histogram(scores, published)
        sign = plan.targets[self.model].sign
        cutoffs = {boundary: key * sign + 0.0 for key, boundary in reversed(published.boundaries.items())}
        Runs(self.cases, scores, least, plan.confidence).add_to(curves, cutoffs)
        if len(self.risks):
            measure.benefit = benefit_of_probabilities(
                scores, published, self.smoother, self.risks, plan.confidence
            )
