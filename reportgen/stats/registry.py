"""What is known about each metric. Tables, glossary, checks, schema and tests all read this."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, TypeVar

Kind = Literal["count", "threshold", "ranking", "probability", "classical", "data", "comparison"]
Display = Literal["percent", "number", "count", "p_value", "score"]
Place = Literal[
    "summary", "imbalance", "matrix", "cuts", "slider", "comparison", "datasets", "groups", "trend"
]
"""The tables that show only some metrics. The full tables and `metrics.csv` show all of a kind."""
Function = TypeVar("Function", bound=Callable[..., Any])

UNBOUNDED = (-math.inf, math.inf)
NON_NEGATIVE = (0, math.inf)


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One metric. `kind` says what `compute` receives."""

    id: str
    kind: Kind
    compute: Callable[..., Any]
    description: str
    label: str
    formula: str
    undefined_when: str = "there are no cases"
    better: Literal["higher", "lower"] | None = None
    bounds: tuple[float, float] = (0, 1)
    display: Display = "number"
    other_names: tuple[str, ...] = ()
    has_interval: bool = True
    # The name of its own interval or test (classical metrics). The others use the bootstrap.
    method: str | None = None
    # True if it describes the labels alone, so that it is the same for every model.
    of_labels: bool = False
    # False if rows whose label has yet to arrive count too.
    needs_labels: bool = True
    # The spec's key without which it is not reported. `compute` receives it, if it has such a parameter.
    needs: str | None = None
    shown: tuple[Place, ...] = ()
    # Stands in for `compute` on an estimate followed by its replicates, where plain replicates would mislead.
    compute_resampled: Callable[..., Any] | None = None
    # The per-class metric that it averages (metrics over classes or labels).
    mean_of: str | None = None
    # What it is the mean of over the positive cases (ranking metrics).
    placement: Any = None

    @property
    def is_averaged(self) -> bool:
        """Whether its mean over several samples means something, as a count's or a test's does not."""
        return self.kind in ("threshold", "ranking", "probability") or (
            self.kind == "data" and self.has_interval
        )

    @property
    def difference_bounds(self) -> tuple[float, float]:
        """The range of one value minus another."""
        low, high = self.bounds
        return low - high, high - low


class Registry(dict[str, Metric]):
    """Metrics by id, in the order in which they are declared and reported."""

    def declare(self, kind: Kind, **facts: Any) -> Callable[[Function], Function]:
        """Register a function as a metric: its name is the id and its docstring the glossary entry."""

        def register(function: Function) -> Function:
            description = " ".join(inspect.cleandoc(function.__doc__ or "").split())
            self[function.__name__] = Metric(
                id=function.__name__, kind=kind, compute=function, description=description, **facts
            )
            return function

        return register

    def of_kind(self, *kinds: Kind) -> list[Metric]:
        return [metric for metric in self.values() if metric.kind in kinds]

    def shown_in(self, place: Place) -> list[Metric]:
        return [metric for metric in self.values() if place in metric.shown]

    def given(self, **settings: Any) -> "Registry":
        """The metrics that a spec with these keys gets, each bound to the one that it needs."""

        def bound(metric: Metric) -> Metric:
            if not metric.needs or metric.needs not in inspect.signature(metric.compute).parameters:
                return metric
            setting = {metric.needs: settings[metric.needs]}
            placement = metric.placement and replace(metric.placement, **setting)
            return replace(metric, compute=partial(metric.compute, **setting), placement=placement)

        return Registry(
            (id, bound(metric))
            for id, metric in self.items()
            if not metric.needs or settings.get(metric.needs)
        )


@dataclass(frozen=True)
class Wanted:
    """The ids of the metrics that were asked for. None is all."""

    ids: Collection[str] | None = None

    def __contains__(self, id: str) -> bool:
        return self.ids is None or id in self.ids

    def among(self, metrics: Iterable[Metric]) -> list[Metric]:
        return [metric for metric in metrics if metric.id in self]


BINARY = Registry()
MULTICLASS = Registry()
MULTILABEL = Registry()
