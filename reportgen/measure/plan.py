"""What a spec asks of the statistics, in their terms."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

from reportgen.columns.chunk import Inputs
from reportgen.measure.cases import Cases
from reportgen.measure.estimates import RowMaker
from reportgen.measure.reshape import View, priced
from reportgen.measure.target import Target
from reportgen.spec.keys.thresholds import CostColumn, Threshold
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.metric_choice import task_of
from reportgen.stats.bootstrap import Resampler, shared
from reportgen.stats.metrics import BINARY, Metric, Registry
from reportgen.stats.tasks import Task

FLOORS = {"min_specificity": "specificity", "min_precision": "precision", "min_sensitivity": "sensitivity"}
DEPEND_ON_PREVALENCE = ("cost", "precision", "f1", "mcc")


@dataclass(frozen=True)
class Plan:
    spec: Spec
    inputs: Inputs
    task: Task

    @classmethod
    def of(cls, spec: Spec, inputs: Inputs) -> Self:
        return cls(spec, inputs, task_of(spec))

    @cached_property
    def resampler(self) -> Resampler:
        bootstrap = self.spec.bootstrap
        return shared(Resampler(bootstrap.resamples, bootstrap.seed, bootstrap.method == "smoothed"))

    def resampler_for(self, cases: Cases) -> Resampler:
        # Clusters keep a case's repeats together, so then the buckets' weights need not allow for them.
        repeats = 1 if cases.clusters else cases.repeats
        return shared(replace(self.resampler, repeats=repeats, has_fixed_bucket=cases.has_fixed_bucket))

    @cached_property
    def metrics(self) -> Registry:
        """Those that this spec reports."""
        spec = self.spec
        return self.task.metrics.given(costs=spec.costs, max_fpr=spec.max_fpr, top_k=spec.top_k)

    @cached_property
    def row_maker(self) -> RowMaker:
        return RowMaker(self.confidence, f"{self.spec.bootstrap.method} bootstrap")

    @property
    def confidence(self) -> float:
        return self.spec.bootstrap.confidence

    @property
    def reference(self) -> str:
        return self.spec.reference or next(iter(self.spec.models))

    @property
    def inclusive(self) -> bool:
        """Whether a score on the cut is flagged."""
        return self.spec.at_threshold == "positive"

    @cached_property
    def logged(self) -> frozenset[str]:
        """The thresholds that are a column of decisions, and have no cut."""
        return frozenset(threshold.name for threshold in self.spec.thresholds if threshold.flagged)

    @cached_property
    def costs(self) -> dict[str, float]:
        """Those that are the same for every row, as keywords for `Counts`."""
        costs = self.spec.costs
        stated = {"fp_cost": costs.false_positive, "fn_cost": costs.false_negative} if costs else {}
        return {name: cost for name, cost in stated.items() if not isinstance(cost, CostColumn)}

    @property
    def has_cost_columns(self) -> bool:
        return self.spec.costs is not None and len(self.costs) < 2

    @property
    def priced(self) -> View:
        """Weighs each row by what getting it wrong costs."""
        return partial(priced, flat=self.costs)

    @cached_property
    def call_metrics(self) -> list[Metric]:
        """Those that any calls have. `net_benefit` takes a cut on probabilities."""
        metrics = BINARY.given(costs=self.spec.costs).of_kind("count", "threshold")
        return [metric for metric in metrics if metric.id not in ("cutoff", "net_benefit")]

    @cached_property
    def targets(self) -> dict[str, Target]:
        """The models that have scores."""
        return {
            name: Target(name, sign=1 if model.direction == "lower" else -1)
            for name, model in self.spec.models.items()
            if model.score_columns
        }

    def prevalence_for(self, threshold: Threshold) -> float | None:
        """The prevalence at which the cut is chosen, if not the sample's."""
        return self.spec.deployment_prevalence if metric_of(threshold) in DEPEND_ON_PREVALENCE else None


def metric_of(threshold: Threshold) -> str | None:
    """The metric that a rule optimises or sets a floor for. Rules that look at no labels have none."""
    return threshold.maximize or threshold.minimize or FLOORS.get(threshold.rule)
