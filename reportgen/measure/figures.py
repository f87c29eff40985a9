"""What was measured of a model, on one set of cases or on each group, and the rows that report it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from reportgen.measure.contrasts.duplicates import without_rounding
from reportgen.measure.estimates import (
    NO_LABELS,
    OF_THE_REFERENCE,
    Estimate,
    RowFields,
    RowMaker,
    contrast,
    estimate_of,
    explained,
    make_rows,
    measured,
    note_where,
    side_by_side,
)
from reportgen.results.rows import Row
from reportgen.stats.arrays import Values
from reportgen.stats.classical import Inference
from reportgen.stats.counts import ONE_CLASS, Counts
from reportgen.stats.metrics import Metric, Wanted
from reportgen.stats.probability import Forecasts

Keys = list[str | None]
"""Each group's `slice`, or None for one that is not shown."""

KEPT_CALLS = 4


class Calls(NamedTuple):
    """Counts at one threshold.

    Estimates are made on demand, as their replicates take five times the memory.
    """

    counts: Counts
    metrics: list[Metric]
    note: Any = None
    # If some labels have yet to arrive: the counts of all rows, as though they were all negative.
    everyone: Counts | None = None

    def estimates(self, prevalence: float | None = None) -> list[Estimate]:
        if prevalence is not None:
            estimates = measured(self.metrics, self.counts.at_prevalence(prevalence), self.note)
            has_both_classes = self.counts.positives[0] and self.counts.negatives[0]
            return estimates if has_both_classes else explained(estimates, ONE_CLASS)

        def measure(metric: Metric) -> Estimate:
            counts = self.counts if metric.needs_labels else self.everyone or self.counts
            return estimate_of(metric, (metric.compute_resampled or metric.compute)(counts), self.note)

        return side_by_side(measure, self.metrics, self.counts.tp.size)

    def of_group(self, index: int) -> "Calls":
        return self._replace(counts=self.counts[index], everyone=self.everyone and self.everyone[index])


class CallsByThreshold(Mapping[str | None, Calls]):
    """Made when asked for. Only the latest few are kept, so that thresholds do not multiply memory."""

    def __init__(self, names: Iterable[str | None], make: Callable[[str | None], Calls]) -> None:
        self._names, self._kept = dict.fromkeys(names), lru_cache(KEPT_CALLS)(make)

    def __getitem__(self, name: str | None) -> Calls:
        if name not in self._names:
            raise KeyError(name)
        return self._kept(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str | None]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class ClassicalResult(NamedTuple):
    """A figure that has no replicates: a classical one, or a cut."""

    metric: Metric
    found: Inference
    threshold: str | None = None
    note: Any = None
    versus: str | None = None


class Part(NamedTuple):
    """The estimates that share a threshold and a class."""

    threshold: str | None = None
    class_name: str | None = None


@dataclass
class Figures:
    # By threshold; the one key is None for hard labels. Multi-class figures are all in `overall`.
    calls: Mapping[str | None, Calls] = field(default_factory=dict)
    overall: list[Estimate] = field(default_factory=list)
    by_class: dict[str, list[Estimate]] = field(default_factory=dict)
    # How many rows there are, and how many have a label.
    volume: list[Estimate] = field(default_factory=list)
    references: list[ClassicalResult] = field(default_factory=list)
    # For a model that abstains: its figures were every abstention wrong.
    worst_case: list[Estimate] = field(default_factory=list)
    # The sums behind the figures of probabilities, for two classes.
    forecasts: Forecasts | None = None
    # Whether no labelled row stands behind the figures, which leaves most undefined.
    lacks_labels: Values = False
    # By metric: those of the labels alone, which are the same at every threshold.
    _of_labels: dict[str, Estimate] = field(default_factory=dict, init=False)

    def parts(self) -> list[Part]:
        at_cuts = [Part(threshold) for threshold in self.calls if threshold is not None]
        return [*at_cuts, Part(), *(Part(None, name) for name in self.by_class)]

    def estimates(self, part: Part) -> list[Estimate]:
        """Hard labels have the same counts at whichever threshold."""
        found = self._found(part)
        if not np.any(self.lacks_labels):
            return found
        return [
            e._replace(value=self._blanked(e.value), note=note_where(self.lacks_labels, NO_LABELS, e.note))
            if e.metric.needs_labels
            else e
            for e in found
        ]

    def classical_rows(self, slices: Keys | None = None, **where: str | None) -> Iterator[Row]:
        places: dict[tuple[str | None, str | None], list[RowFields]] = {}
        for metric, found, threshold, note, versus in self.references:
            if metric.kind == "classical" and np.any(self.lacks_labels):
                found = found._replace(value=self._blanked(found.value))
                note = note_where(self.lacks_labels, NO_LABELS, note)
            places.setdefault((threshold, versus), []).append(RowFields(metric, found, metric.method, note))
        for (threshold, versus), figures in places.items():
            yield from make_rows(figures, slices, threshold=threshold, versus=versus, **where)

    def of_group(self, index: int) -> "Figures":
        def each(estimates: list[Estimate]) -> list[Estimate]:
            return [estimate.of_group(index) for estimate in estimates]

        return Figures(
            CallsByThreshold(self.calls, lambda name: self.calls[name].of_group(index)),
            each(self.overall),
            {name: each(estimates) for name, estimates in self.by_class.items()},
            each(self.volume),
            list(self.references),
            worst_case=each(self.worst_case),
            forecasts=self.forecasts and self.forecasts[index],
            lacks_labels=np.any(self.lacks_labels) and self.lacks_labels[index],
        )

    def only(self, wanted: Wanted) -> "Figures":
        if wanted.ids is None:
            return self

        def calls_at(threshold: str | None) -> Calls:
            calls = self.calls[threshold]
            return calls._replace(metrics=wanted.among(calls.metrics))

        def kept(estimates: list[Estimate]) -> list[Estimate]:
            return [estimate for estimate in estimates if estimate.metric.id in wanted]

        return replace(
            self,
            calls=CallsByThreshold(self.calls, calls_at),
            overall=kept(self.overall),
            by_class={name: kept(estimates) for name, estimates in self.by_class.items()},
            references=[found for found in self.references if found.metric.id in wanted],
        )

    def risk(self, part: Part) -> float:
        """The probability at which the cases are cut, if they are."""
        return float(self.calls[part.threshold].counts.risk) if part.threshold in self.calls else np.nan

    def _found(self, part: Part) -> list[Estimate]:
        if part.class_name is not None:
            return self.by_class.get(part.class_name, [])
        calls = self.calls.get(part.threshold) or self.calls.get(None)
        at_cut = self._at_a_cut(calls) if calls else []
        return at_cut + self.overall + self.volume if part.threshold is None else at_cut

    def _at_a_cut(self, calls: Calls) -> list[Estimate]:
        known = {} if calls.note else self._of_labels
        wanted = [metric for metric in calls.metrics if metric.id not in known]
        found = {estimate.metric.id: estimate for estimate in calls._replace(metrics=wanted).estimates()}
        known |= {id: estimate for id, estimate in found.items() if estimate.metric.of_labels}
        return [found.get(metric.id) or known[metric.id] for metric in calls.metrics]

    def _blanked(self, values: Values) -> Values:
        return np.where(self.lacks_labels, np.nan, values)[()]


def matched(own: Iterable[Estimate], others: Iterable[Estimate]) -> Iterator[tuple[Estimate, Estimate]]:
    """The pairs that are of the same metric."""
    by_metric = {other.metric.id: other for other in others}
    return ((estimate, by_metric[estimate.metric.id]) for estimate in own if estimate.metric.id in by_metric)


def rows_of(by_model: Mapping[str, Figures], maker: RowMaker, **where: Any) -> Iterator[Row]:
    for model, figures in by_model.items():
        for part in figures.parts():
            yield from maker.rows(figures.estimates(part), model=model, **part._asdict(), **where)
        yield from figures.classical_rows(model=model, **where)


def model_differences(
    figures: Figures, reference: Figures, is_duplicate: bool, is_wanted: Callable[[Part], bool] | None = None
) -> Iterator[tuple[Part, list[Estimate]]]:
    """Hard labels are set against each of a scored model's thresholds."""
    for part in filter(is_wanted, dict.fromkeys((*figures.parts(), *reference.parts()))):
        pairs = matched(figures.estimates(part), reference.estimates(part))
        found = [_paired(own, other) for own, other in pairs if own.metric.kind != "data"]
        if figures.risk(part) != reference.risk(part):
            # Each would weigh a false positive differently.
            found = [difference for difference in found if difference.metric.id != "net_benefit"]
        yield part, without_rounding(found) if is_duplicate else found


def _paired(own: Estimate, other: Estimate) -> Estimate:
    found = contrast(own, other, OF_THE_REFERENCE, paired=True)
    if own.metric.of_labels and found.replicates is not None and not np.any(np.abs(found.value) > 1e-12):
        # The labels are the same for both, and only their pseudo-rows differ.
        return found._replace(replicates=np.zeros_like(found.replicates))
    return found


def group_differences(
    own: Iterable[Estimate], others: Iterable[Estimate], whose: str, *, paired: bool
) -> list[Estimate]:
    """For other rows: another dataset, slice or period. Their counts cannot be compared."""
    return [
        contrast(*pair, whose, paired=paired)
        for pair in matched(own, others)
        if pair[0].metric.kind != "count"
    ]
