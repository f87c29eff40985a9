"""One stretch of the score scale in order, for every group: its part of the metrics and influences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import (
    FloatArray,
    IntArray,
    ascending_order,
    distinct,
    ratio,
    remainder,
    without_drift,
)
from reportgen.stats.cuts import TOLERANCE
from reportgen.stats.group_resampling import GroupResampler
from reportgen.stats.influence import PlacementSums
from reportgen.stats.ranking import Placement, Steps, delong_placements, separation
from reportgen.stats.roc_counts import delong_variance

CURVE_POINTS = 24


class KeyedRows(NamedTuple):
    keys: FloatArray
    cells: IntArray
    label: IntArray
    weight: FloatArray | None

    def take(self, places: IntArray) -> "KeyedRows":
        return KeyedRows(*(None if values is None else values.take(places) for values in self))  # type: ignore[arg-type]


@dataclass(frozen=True)
class RankingRequest:
    placements: Sequence[Placement]
    # (group, class): multiplies the weight of each class's rows, and holds the classes' weights fixed.
    factors: FloatArray | None = None
    # KS and DeLong's variance.
    with_classical: bool = False
    # The corners of the ROC curve. Only for a single group.
    with_curve: bool = False
    # For probabilities: the positives beyond those expected, in each tenth.
    with_tenths: bool = False


@dataclass(frozen=True)
class Ranking:
    """The sums over some stretches of the scale."""

    # (group, bucket, negative or positive)
    weights: FloatArray
    # (placement, group): what the positives earn.
    exact: FloatArray
    # (placement, group, bucket). Here they earn by the formula for bins, which is less biased.
    earned: FloatArray
    influences: FloatArray
    # (placement, group, negative or positive): the influence of a case above them all, and by
    # (placement, group) the part of a negative's influence that does not depend on its place.
    influences_from_above: FloatArray
    influences_anywhere: FloatArray
    # With factors: (group, class) weights, and (placement, group, class) influences.
    class_weights: FloatArray
    class_influences: FloatArray
    # (group), and (group, negative or positive, moment) of DeLong's placements.
    ks: FloatArray
    moments: FloatArray
    # (point, fp or tp)
    corners: FloatArray
    # (group, tenth)
    excess: FloatArray

    def __add__(self, later: "Ranking") -> "Ranking":
        more = later.influences_from_above
        return Ranking(
            weights=self.weights + later.weights,
            exact=self.exact + later.exact,
            earned=self.earned + later.earned,
            influences=self.influences + later.influences + np.einsum("gbc,kgc->kgb", self.weights, more),
            influences_from_above=self.influences_from_above + more,
            influences_anywhere=self.influences_anywhere + later.influences_anywhere,
            class_weights=self.class_weights + later.class_weights,
            class_influences=self.class_influences
            + later.class_influences
            + self.class_weights * more[..., :1],
            ks=np.maximum(self.ks, later.ks),
            moments=self.moments + later.moments,
            corners=np.vstack([self.corners, later.corners]),
            excess=self.excess + later.excess,
        )

    @property
    def auc_variance(self) -> FloatArray:
        return delong_variance(self.moments)

    def resampled(
        self, placements: Sequence[Placement], resampling: GroupResampler, widening: FloatArray
    ) -> list[PlacementSums]:
        """`widening` is by (group, negative or positive)."""
        influences = self.influences + self.weights[..., 0] * self.influences_anywhere[..., None]
        tallies = np.concatenate(
            [self.weights, np.moveaxis(np.vstack([self.earned, influences]), 0, -1)], axis=-1
        )
        negatives, positives, *sums = np.moveaxis(resampling.sums(tallies), 1, 0)
        # (placement, group, class, top or bottom)
        ends = np.stack([self.influences_from_above, np.zeros_like(self.influences_from_above)], axis=-1)
        ends[:, :, 0] += self.influences_anywhere[..., None]
        return [
            PlacementSums(
                placement,
                self.exact[index],
                negatives,
                positives,
                sums[index],
                sums[len(placements) + index],
                ends[index],
                widening,
            )
            for index, placement in enumerate(placements)
        ]


class RankedStretch:
    """Rows by group and then key, in steps: a key that a positive has, or a run of keys that none has."""

    def __init__(self, rows: KeyedRows, positive: int, shape: tuple[int, int]) -> None:
        self.positive, self.shape = positive, shape
        groups = rows.cells // shape[1] if shape[0] > 1 else None
        order = ascending_order(rows.keys, groups)
        sizes = np.array([len(order)]) if groups is None else np.bincount(groups, minlength=shape[0])
        self.keys, cells, self.label, self.weight = rows.take(order)
        self.cells, self.group_sizes = cells.astype(np.intp), sizes
        self.hits = np.flatnonzero(self.label == positive)

        group_ends = sizes.cumsum()
        is_edge = np.ones(len(order) + 1, bool)
        np.not_equal(self.keys[1:], self.keys[:-1], out=is_edge[1:-1])
        is_edge[group_ends] = True
        self.is_new_key = is_edge.copy()
        starts, ends = self.hits, self.hits + 1
        if not (is_edge[starts].all() and is_edge[ends].all()):
            edges = np.flatnonzero(is_edge)
            runs = np.searchsorted(edges, self.hits, "right")
            starts, ends = edges[runs - 1], edges[runs]
        is_edge[1:] = False
        is_edge[starts] = is_edge[ends] = is_edge[group_ends] = True
        edges = np.flatnonzero(is_edge)
        self.starts, self.sizes = edges[:-1], np.diff(edges)
        self.step_of_hits = np.searchsorted(self.starts, starts)
        self.groups = self.cells[self.starts] // shape[1]

    def summarise(self, request: RankingRequest, before: FloatArray, totals: FloatArray) -> Ranking:
        count, classes, weight = self.shape[0], totals.shape[1], self.weight
        class_cells = None
        if request.factors is not None:
            before, totals = before * request.factors, totals * request.factors
            class_cells = np.repeat(np.arange(count) * classes, self.group_sizes) + self.label
            weight = request.factors.take(class_cells) * (1 if weight is None else weight)
        hit_weight = np.ones(len(self.hits)) if weight is None else weight[self.hits]
        steps = self._steps(weight, hit_weight, self._two_classes(before), self._two_classes(totals))

        as_bins = replace(steps, tied=self.sizes > 1)
        exact, earned, influences, from_above, anywhere, class_influences = [], [], [], [], [], []
        for placement in request.placements:
            each = np.nan_to_num(placement.of(steps))
            *rates, tie_share = placement.gradient(steps, each)
            by_fp, by_tp, by_negatives = (np.nan_to_num(steps.positive * rate) for rate in rates)
            influence = np.repeat(self._from_here_on(by_fp, tie_share), self.sizes)
            influence[self.hits] = self._from_here_on(by_tp, tie_share)[self.step_of_hits]
            if weight is not None:
                influence *= weight
            exact.append(self._by_group(each * steps.positive))
            each = each if placement.IS_BY_SHARE else np.nan_to_num(placement.of(as_bins))
            earned.append(self._by_cell(self.cells[self.hits], each[self.step_of_hits] * hit_weight))
            influences.append(self._by_cell(self.cells, influence))
            from_above.append(np.column_stack([self._by_group(by_fp), self._by_group(by_tp)]))
            anywhere.append(self._by_group(by_negatives))
            class_influences.append(self._by_class(class_cells, influence, classes))
        return Ranking(
            self._weights_by_cell(weight, hit_weight),
            *map(np.array, (exact, earned, influences, from_above, anywhere)),  # type: ignore[call-arg]
            self._by_class(class_cells, weight, classes),
            np.array(class_influences),
            *(self._classical(steps) if request.with_classical else (np.empty(0), np.empty(0))),
            _corners(steps) if request.with_curve else np.empty((0, 2)),
            self._excess(before.sum(axis=1), totals.sum(axis=1))
            if request.with_tenths
            else np.zeros((count, 1)),
        )

    def _weights_by_cell(self, weight: FloatArray | None, hit_weight: FloatArray) -> FloatArray:
        """(group, bucket, negative or positive)"""
        positive = self._by_cell(self.cells[self.hits], hit_weight)
        return np.stack([remainder(self._by_cell(self.cells, weight), positive), positive], axis=-1)

    def _excess(self, before: FloatArray, totals: FloatArray) -> FloatArray:
        """A tenth ends where one more score would take it past its share of the group."""
        ends = self.group_sizes.cumsum()[:, None]
        starts = ends - self.group_sizes[:, None]
        room = totals[:, None] * np.arange(1, 10) / 10 * (1 + TOLERANCE) - before[:, None]
        if self.weight is None:
            places = starts + np.floor(room).astype(int)
        else:
            so_far = without_drift(np.cumsum, np.append(0, self.weight))
            places = np.searchsorted(so_far, so_far[starts] + room, "right") - 1
        places = places.clip(starts, ends)
        if not self.is_new_key[places].all():
            edges = np.flatnonzero(self.is_new_key)
            places = edges[np.searchsorted(edges, places, "right") - 1]
        places = np.hstack([starts, places, ends])
        bounds = distinct(places.ravel())
        # A key is minus the probability.
        keys, weight = (
            (self.keys, None) if self.weight is None else (self.keys * self.weight, self.weight[self.hits])
        )
        excess = np.add.reduceat(keys, bounds[:-1], dtype=float)
        excess += np.bincount(np.searchsorted(bounds, self.hits, "right") - 1, weight, len(excess))
        return np.diff(np.append(0, excess).cumsum()[np.searchsorted(bounds, places)])

    def _steps(
        self, weight: FloatArray | None, hit_weight: FloatArray, before: FloatArray, totals: FloatArray
    ) -> Steps:
        positive = np.bincount(self.step_of_hits, hit_weight, len(self.starts)).astype(float)
        if weight is None:
            negative = self.sizes - positive
        else:
            negative = np.add.reduceat(np.where(self.label == self.positive, 0, weight), self.starts)
        tp, fp = (
            self._so_far(own) + before[self.groups, side] for side, own in ((1, positive), (0, negative))
        )
        return Steps(positive, negative, tp, fp, totals[self.groups, 1], totals[self.groups, 0])

    def _classical(self, steps: Steps) -> tuple[FloatArray, FloatArray]:
        ks = np.zeros(self.shape[0])
        np.maximum.at(ks, self.groups, np.nan_to_num(separation(steps)))
        moments = [
            [self._by_group(weight * values**power) for power in range(3)]
            for values, weight in zip(delong_placements(steps), (steps.negative, steps.positive), strict=True)
        ]
        return ks, np.transpose(moments, (2, 0, 1))

    def _so_far(self, by_step: FloatArray) -> FloatArray:
        """The running sum within each group.

        Groups' weights may differ by many digits, so each is scaled to 1.
        """
        totals = self._by_group(by_step)
        if self.weight is None or self.shape[0] == 1:
            return by_step.cumsum() - (totals.cumsum() - totals)[self.groups]
        scale = np.where(totals, np.abs(totals), 1)
        shares = totals / scale
        return ((by_step / scale[self.groups]).cumsum() - (shares.cumsum() - shares)[self.groups]) * scale[
            self.groups
        ]

    def _from_here_on(self, by_step: FloatArray, own_share: FloatArray | float) -> FloatArray:
        return (
            self._by_group(by_step)[self.groups] - self._so_far(by_step) + np.nan_to_num(own_share) * by_step
        )

    def _by_group(self, by_step: FloatArray) -> FloatArray:
        if self.shape[0] == 1:
            return by_step.sum(keepdims=True, dtype=float)
        return np.bincount(self.groups, by_step, self.shape[0]).astype(float, copy=False)

    def _by_cell(self, cells: IntArray, values: FloatArray | None) -> FloatArray:
        return np.bincount(cells, values, math.prod(self.shape)).reshape(self.shape).astype(float, copy=False)

    def _by_class(self, class_cells: IntArray | None, values: FloatArray | None, classes: int) -> FloatArray:
        if class_cells is None:
            return np.zeros((self.shape[0], 1))
        return np.bincount(class_cells, values, self.shape[0] * classes).reshape(-1, classes).astype(float)

    def _two_classes(self, by_class: FloatArray) -> FloatArray:
        others = np.delete(by_class, self.positive, axis=1).sum(axis=1)
        return np.column_stack([others, by_class[:, self.positive]])


def _corners(steps: Steps) -> FloatArray:
    """Both ends of the steps that pass a level of sensitivity. Levels lie closer together towards the top."""

    def level(tp: FloatArray) -> FloatArray:
        return np.floor(np.sqrt(np.maximum(1 - ratio(tp, steps.positives) - 1e-9, 0)) * CURVE_POINTS - 1e-9)

    ends = np.column_stack([steps.fp - steps.negative, steps.tp - steps.positive, steps.fp, steps.tp])
    return ends[(steps.positive > 0) & (level(ends[:, 1]) != level(ends[:, 3]))].reshape(-1, 2)
