"""What a spec asks of the statistics, in their terms."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.columns.chunk import Inputs
from reportgen.measure.cases import Cases
from reportgen.measure.estimates import RowMaker
from reportgen.measure.target import Target
from reportgen.spec.models import Spec, Threshold
from reportgen.stats.arrays import FloatArray
from reportgen.stats.bootstrap import Resampler
from reportgen.stats.metrics import BINARY, Metric, Registry
from reportgen.stats.smoothing import Smoother
from reportgen.stats.tasks import TASKS, Task

FLOORS = {"min_specificity": "specificity", "min_precision": "precision", "min_sensitivity": "sensitivity"}
DEPEND_ON_PREVALENCE = ("cost", "precision", "f1", "mcc")


@dataclass(frozen=True)
class Plan:
    spec: Spec
    inputs: Inputs

    @cached_property
    def resampler(self) -> Resampler:
        bootstrap = self.spec.bootstrap
        return Resampler(bootstrap.resamples, bootstrap.seed, smoothed=bootstrap.method == "smoothed")

    def resampler_for(self, cases: Cases) -> Resampler:
        # Clusters keep a case's repeats together, so then the buckets' weights need not allow for them.
        repeats = 1 if cases.clusters else cases.repeats
        return self._resamplers.setdefault(repeats, replace(self.resampler, repeats=repeats))

    @cached_property
    def _resamplers(self) -> dict[int, Resampler]:
        return {1: self.resampler}

    @property
    def task(self) -> Task:
        return TASKS["multiclass" if self.spec.is_multiclass else "binary"]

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
    def costs(self) -> dict[str, float]:
        """As keywords for `Counts`."""
        costs = self.spec.costs
        return {"fp_cost": costs.false_positive, "fn_cost": costs.false_negative} if costs else {}

    @cached_property
    def call_metrics(self) -> list[Metric]:
        left_out = ("cutoff",) if self.costs else ("cutoff", "cost")
        return [metric for metric in BINARY.of_kind("count", "threshold") if metric.id not in left_out]

    @cached_property
    def targets(self) -> dict[str, Target]:
        """The models that have scores."""
        return {
            name: Target(name, sign=1 if model.direction == "lower" else -1)
            for name, model in self.spec.models.items()
            if model.score_columns
        }

    def smoother(self, model: str, unit_sizes: FloatArray) -> Smoother:
        return Smoother(self.resampler, (list(self.spec.models).index(model),), unit_sizes)

    def smoother_for(self, cases: Cases, model: str, tally: FloatArray) -> Smoother:
        """For a whole dataset. `tally` is (bucket, class, bin), and shows how alike a cluster's rows are."""
        resampler, units = self.resampler_for(cases), cases.units
        sizes = units.sizes(units.correlation(tally) if cases.clusters else 0)
        widening = units.widening(self.confidence) if resampler.smoothed else np.ones_like(sizes)
        return replace(self.smoother(model, sizes), resampler=resampler, widening=widening)

    def prevalence_for(self, threshold: Threshold) -> float | None:
        """The prevalence at which the cut is chosen, if not the sample's."""
        return self.spec.deployment_prevalence if metric_of(threshold) in DEPEND_ON_PREVALENCE else None


def metric_of(threshold: Threshold) -> str | None:
    """The metric that a rule optimises or sets a floor for. Rules that look at no labels have none."""
    return threshold.maximize or threshold.minimize or FLOORS.get(threshold.rule)
