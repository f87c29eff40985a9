"""For whom the headline model fails: each slice against the rest of its column."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.judge.findings.judging import (
    Effects,
    fault_severity,
    headline_row,
    interval_of,
    needed_z,
    overall,
    ranking_metric,
    row_like,
)
from reportgen.judge.findings.prevalence_effects import prevalence_effect
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.groups import BLANK, REST, SMALL, SliceInfo
from reportgen.results.rows import Key, Row
from reportgen.stats.arrays import FloatArray
from reportgen.stats.group_resampling import Rest
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import Metric
from reportgen.stats.tasks import TASKS


@dataclass(frozen=True)
class AgainstRest:
    """One metric of several groups, each beside the mean of the others."""

    metric: Metric
    rows: Sequence[Row | None]
    rest: Interval
    effects: Effects

    @classmethod
    def of(
        cls, results: Results, metric: Metric, rows: Sequence[Row | None], rest: Interval
    ) -> "AgainstRest":
        return cls(metric, rows, rest, Effects.shortfall(results, metric, interval_of(rows), rest))

    @classmethod
    def weighted(
        cls, results: Results, metric: Metric, rows: Sequence[Row | None], weights: FloatArray
    ) -> "AgainstRest":
        return cls.of(results, metric, rows, interval_of(rows).mean(weights, Rest().add_up))

    def findings(self, id: str, z: float) -> list[Finding]:
        """One for each group that is a yes, or else for the most pressing.

        Evidence: `own`, `rest` and `difference`. Details: `margin`.
        """
        order, is_yes = self.effects.pressing_first(z), self.effects.matter(z)
        return [self._finding(id, index, z) for index in order[: max(int(is_yes.sum()), 1)]]

    def _finding(self, id: str, index: int, z: float) -> Finding:
        row, (answer, reason) = self.rows[index], self.effects.verdict(index, z)
        assert row
        size = self.effects.size[index]
        difference = size if self.metric.better == "lower" else -size
        return Finding(
            id=id,
            answer=answer,
            severity=fault_severity(answer, reason),
            subjects=[row.slice or row.class_name or ""],
            reason=reason,
            evidence={
                "own": row,
                "rest": row_like(row, self.rest[index], self.metric.bounds, slice=REST),
                "difference": row_like(row, difference, self.metric.difference_bounds, versus=REST),
            },
            details={"margin": float(np.broadcast_to(self.effects.margin, self.effects.z.shape)[index])},
        )


def weak_slice(results: Results) -> Finding | None:
    """Does the model tell the classes apart worse somewhere?

    Parts are slices, as `AgainstRest.findings` gives them. Details: `slices` that were judged, and `unjudged`
    ones, which lack a class. While there are any, a no becomes not established, with the reason `unjudged`.
    """
    tests = [_separation(results, infos) for infos in _columns(results).values()]
    looks = sum(test.effects.looks for test in tests)
    parts = [part for test in tests for part in test.findings("weak_slice", needed_z(results, looks))]
    unjudged = sum(len(test.rows) for test in tests) - looks
    finding = overall("weak_slice", _largest_first(parts), slices=looks, unjudged=unjudged)
    if finding and finding.answer == "no" and unjudged:
        finding.answer, finding.reason = "not_established", "unjudged"
    return finding


def uneven_errors(results: Results) -> Finding | None:
    """Do misses or false alarms fall more heavily on some group?

    Parts are columns. Each has the evidence of its most pressing slice, and as its own parts its slices, as
    `AgainstRest.findings` gives them for `fnr` and `fpr`, or with many classes for each class's
    `sensitivity`. Last comes `prevalence_differs`, if it does, for the slice where it is lowest against that
    where it is highest.
    """
    columns = _columns(results)
    tests = {column: _error_rates(results, infos) for column, infos in columns.items()}
    z = needed_z(results, sum(test.effects.looks for each in tests.values() for test in each))
    parts = []
    for column, each in tests.items():
        slices = _largest_first([part for test in each for part in test.findings("uneven_errors", z)])
        if finding := overall("uneven_errors", slices):
            finding.subjects = [column]
            finding.parts = [p for p in finding.parts if p.answer == "yes"] or finding.parts[:2]
            finding.parts += filter(None, [_prevalence(results, columns[column])])
            parts.append(finding)
    return overall("uneven_errors", _largest_first(parts), columns=len(parts))


def uneven_abstentions(results: Results) -> Finding | None:
    """Does the model abstain more on one class, or in one slice?

    Parts are as `AgainstRest.findings` gives them.
    """
    rows = [headline_row(results, "answered_share", class_name=name) for name in results.classes]
    weights = results.headline_dataset.class_weights
    metric = TASKS[results.task].metrics["answered_share"]
    tests = [AgainstRest.weighted(results, metric, rows, np.array(weights))]
    for infos in _columns(results).values() if any(rows) else ():
        sizes = np.array([sum(info.class_weights) for info in infos])
        tests.append(AgainstRest.weighted(results, metric, _rows(results, metric.id, infos), sizes))
    z = needed_z(results, sum(test.effects.looks for test in tests))
    return overall(
        "uneven_abstentions",
        _largest_first([p for test in tests for p in test.findings("uneven_abstentions", z)]),
    )


def _columns(results: Results) -> dict[str, list[SliceInfo]]:
    columns: dict[str, list[SliceInfo]] = {}
    for info in results.slices:
        if info.dataset == results.headline.dataset and any(info.class_rows):
            columns.setdefault(info.column, []).append(info)
    return {column: infos for column, infos in columns.items() if len(infos) > 1}


def _rows(
    results: Results, metric: str, infos: Sequence[SliceInfo], class_name: str | None = None
) -> list[Row | None]:
    whole = headline_row(results, metric, class_name=class_name)
    if whole is None:
        return [None] * len(infos)
    rows, before = results.reported, whole.key[:5]
    return [rows.get(Key(*before, info.key, class_name)) for info in infos]


def _class_weights(results: Results, infos: Sequence[SliceInfo]) -> FloatArray:
    """(slice, class)"""
    if results.task == "binary":
        tn, fp, fn, tp = (interval_of(_rows(results, cell, infos)).value for cell in ("tn", "fp", "fn", "tp"))
        if np.isfinite(tp).all():
            return np.column_stack([tn + fp, fn + tp])
    return np.array([info.class_weights or info.class_rows for info in infos], float)


def _separation(results: Results, infos: Sequence[SliceInfo]) -> AgainstRest:
    metric, weights = ranking_metric(results), _class_weights(results, infos)
    is_present = weights > 0
    if results.task == "binary" or (is_present == is_present[0]).all():
        sizes = weights[:, 1] if results.task == "binary" else weights.sum(axis=1)
        return AgainstRest.weighted(results, metric, _rows(results, metric.id, infos), sizes)
    # Slices with different classes have different tasks, so each is set against the rest on its own classes.
    each = [test.rest for test in _error_rates(results, infos)]
    by_class = Interval(
        *(np.array([getattr(rest, end) for rest in each]) for end in ("value", "lower", "upper"))
    )
    is_comparable = (np.isfinite(by_class.value) | ~is_present.T).all(axis=0)
    rest = by_class.mean(is_present.T * is_comparable * 1.0, partial(np.sum, axis=0))
    metric = TASKS[results.task].metrics["balanced_accuracy"]
    return AgainstRest.of(results, metric, _rows(results, metric.id, infos), rest)


def _error_rates(results: Results, infos: Sequence[SliceInfo]) -> list[AgainstRest]:
    """One for each class."""
    task = TASKS[results.task]
    rates = (
        [("fpr", None), ("fnr", None)]
        if results.task == "binary"
        else [("sensitivity", name) for name in results.classes]
    )
    return [
        AgainstRest.weighted(results, task.metric(id, name), _rows(results, id, infos, name), weights)
        for (id, name), weights in zip(rates, _class_weights(results, infos).T, strict=True)
    ]


def _prevalence(results: Results, infos: Sequence[SliceInfo]) -> Finding | None:
    infos = [info for info in infos if info.value not in (SMALL, BLANK)]
    shares = interval_of(_rows(results, "prevalence", infos))
    if not np.isfinite(shares.value).any():
        return None
    low, high = (
        partial(headline_row, results, slice=infos[index].key)
        for index in (np.nanargmin(shares.upper), np.nanargmax(shares.lower))
    )
    return prevalence_effect(results, low, high, needed_z(results, math.comb(len(infos), 2)))


def _largest_first(parts: list[Finding]) -> list[Finding]:
    """By the least that a yes must be, and the most that any other may be, in margins."""

    def urgency(part: Finding) -> float:
        row = part.evidence["difference"]
        ends = [abs(end or 0) for end in (row.lower, row.upper)]
        return (min(ends) if part.answer == "yes" else max(ends)) / max(
            float(part.details["margin"] or 0), 1e-12
        )

    return sorted(parts, key=urgency, reverse=True)
