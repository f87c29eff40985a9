"""Groups, each against the others: the slices of a column, or the classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from reportgen.judge.findings.judging import Effects, fault_severity, headline_row, margin, row_like
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.groups import REST, SliceInfo
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Key, Row, by_key
from reportgen.stats.arrays import BoolArray, FloatArray
from reportgen.stats.group_resampling import Rest
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import Metric
from reportgen.stats.tasks import TASKS


@dataclass(frozen=True)
class AgainstRest:
    """One metric of several groups. A group that has no row, or no weight, is in nobody's rest."""

    results: Results
    metric: Metric
    rows: Sequence[Row | None]
    # How much each group counts in the others' rest.
    weights: FloatArray
    # Each group minus its rest, where that was measured. Otherwise it is worked out from the intervals.
    contrasts: Sequence[Row | None] = ()

    @cached_property
    def own(self) -> Interval:
        return intervals_of(self.rows)

    @cached_property
    def difference(self) -> Interval:
        return intervals_of(self.contrasts) if self.contrasts else self.own - self._mean_of_others

    @property
    def rest(self) -> FloatArray:
        return self.own.value - self.difference.value

    @cached_property
    def effects(self) -> Effects:
        """How much worse each group is than its rest."""
        if not self.contrasts:
            return Effects.shortfall(self.results, self.metric, self.own, self._mean_of_others)
        size = self.difference if self.metric.better == "lower" else -self.difference
        effects = Effects.of_difference(self.results, size, margin(self.results, self.metric, self.rest))
        # A p-value reaches further into the tails than an interval can, but must not contradict it.
        tails = np.array([_z_of(row) for row in self.contrasts]) * np.sign(size.value)
        is_excluded = (size.lower > 0) | (size.upper < 0)
        return replace(effects, z=np.where(is_excluded & np.isfinite(tails), tails, effects.z))

    def without(self, is_left_out: BoolArray) -> "AgainstRest":
        """The other groups, against one another."""
        rows = [None if is_out else row for row, is_out in zip(self.rows, is_left_out, strict=True)]
        return AgainstRest(self.results, self.metric, rows, self.weights)

    def findings(self, id: str, z: float, unmask: bool = True) -> list[Finding]:
        """One for each group that is a yes, or else for the most pressing.

        A very poor group drags down the others' rest, so to `unmask` them each yes is taken out, and they
        are looked at again. Evidence: `own`, `rest` and `difference`. Details: `margin`, and how
        many were `taken_out`.
        """
        found: list[Finding] = []
        test, is_named = self, np.zeros(len(self.rows), bool)
        while (is_yes := test.effects.matter(z)).any():
            named = test.effects.pressing_first(z)[: int(is_yes.sum())]
            found += [test.finding(id, index, test.effects, z, int(is_named.sum())) for index in named]
            if not unmask:
                break
            is_named |= is_yes
            test = self.without(is_named)
        return found or [self.finding(id, i, self.effects, z) for i in self.effects.pressing_first(z)[:1]]

    def finding(self, id: str, index: int, effects: Effects, z: float, taken_out: int = 0) -> Finding:
        row, (answer, reason) = self.rows[index], effects.verdict(index, z)
        assert row
        difference = self.contrasts[index] if self.contrasts else None
        bounds = self.metric.difference_bounds
        level = float(np.clip(self.rest[index], *self.metric.bounds))
        rest = replace(row, slice=REST, value=level, lower=None, upper=None, method=None, note=None)
        return Finding(
            id=id,
            answer=answer,
            severity=fault_severity(answer, reason),
            subjects=[row.slice or row.class_name or ""],
            reason=reason,
            evidence={
                "own": row,
                "rest": rest,
                "difference": difference or row_like(row, self.difference[index], bounds, versus=REST),
            },
            details={
                "margin": float(np.broadcast_to(effects.margin, effects.z.shape)[index]),
                "taken_out": taken_out,
            },
        )

    @cached_property
    def _mean_of_others(self) -> Interval:
        return self.own.mean(self.weights, Rest().add_up)


@dataclass(frozen=True)
class Column:
    """The slices of one column, with the headline's figures."""

    results: Results
    name: str
    infos: list[SliceInfo]
    contrasts: Mapping[Key, Row]

    @cached_property
    def class_weights(self) -> FloatArray:
        """(slice, class)"""
        return np.array([info.class_weights or info.class_rows for info in self.infos], float)

    @cached_property
    def names(self) -> set[str]:
        """Its own, and its slices' keys."""
        return {self.name, *(info.key for info in self.infos)}

    @cached_property
    def is_audited(self) -> bool:
        """Whether the spec singles it out: it has a reference, or a check names it."""
        is_checked = any(check.row.slice in self.names for check in self.results.checks)
        return is_checked or any(info.is_reference for info in self.infos)

    def rows(self, metric: str, class_name: str | None = None) -> list[Row | None]:
        whole = headline_row(self.results, metric, class_name=class_name)
        if whole is None:
            return [None] * len(self.infos)
        rows, before = self.results.reported, whole.key[:5]
        return [rows.get(Key(*before, info.key, class_name)) for info in self.infos]

    def against_rest(self, metric: Metric, weights: FloatArray, class_name: str | None = None) -> AgainstRest:
        rows = self.rows(metric.id, class_name)
        contrasts = [row and self.contrasts.get(row.key._replace(versus=REST)) for row in rows]
        return AgainstRest(self.results, metric, rows, weights, contrasts if any(contrasts) else ())

    def error_rates(self) -> list[AgainstRest]:
        """One for each class."""
        task = TASKS[self.results.task]
        rates = zip(task.error_rates(self.results.classes), self.class_weights.T, strict=True)
        return [self.against_rest(task.metric(id, name), weights, name) for (id, name), weights in rates]


def columns_of(results: Results) -> list[Column]:
    """Those of the headline dataset that have at least two slices with labels."""
    headline = results.headline
    columns: dict[str, list[SliceInfo]] = {}
    for info in results.slices:
        if info.dataset == headline.dataset and any(info.class_rows):
            columns.setdefault(info.column, []).append(info)
    wanted = (REST, headline.model, headline.dataset)
    contrasts = by_key([r for r in results.slice_differences if (r.versus, r.model, r.dataset) == wanted])
    return [Column(results, name, infos, contrasts) for name, infos in columns.items() if len(infos) > 1]


def largest_first(parts: list[Finding]) -> list[Finding]:
    """By the least that a yes must be, and the most that any other may be, in margins."""

    def urgency(part: Finding) -> float:
        row = part.evidence["difference"]
        ends = [abs(end or 0) for end in (row.lower, row.upper)]
        size = min(ends) if part.answer == "yes" else max(ends)
        return size / max(float(part.details["margin"] or 0), 1e-12)

    return sorted(parts, key=urgency, reverse=True)


def audited_first(parts: list[Finding], columns: list[Column]) -> list[Finding]:
    """As `largest_first`, but a yes about an audited column comes before any other."""
    audited = {name for column in columns if column.is_audited for name in column.names}
    return sorted(largest_first(parts), key=lambda p: p.answer != "yes" or p.subjects[0] not in audited)


def _z_of(contrast: Row | None) -> float:
    if contrast is None or contrast.p_value is None:
        return np.nan
    return -NormalDist().inv_cdf(max(contrast.p_value, 1e-300) / 2)
