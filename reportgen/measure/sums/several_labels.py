"""Every figure of a model of several labels: two classes for each label, and means over them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cuts.caller import Caller
from reportgen.measure.estimates import (
    NO_SCORES,
    UNREACHABLE,
    Estimate,
    estimate_of,
    undefined,
    with_classes_covered,
)
from reportgen.measure.figures import Figures, Keys, Part
from reportgen.measure.groups.grouped_cases import GroupedCases, by_cell
from reportgen.measure.plan import Plan
from reportgen.measure.sums.two_classes import TwoClassSums
from reportgen.results.rows import Row
from reportgen.stats.arrays import FloatArray, IntArray, ratio
from reportgen.stats.class_smoothing import ClassSmoother
from reportgen.stats.counts import Counts
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import BINARY, Metric, Wanted
from reportgen.stats.multilabel import LabelCalls, LabelRanks
from reportgen.stats.pseudo_rows import CALL_MASS, RANKING_MASS
from reportgen.stats.units import Units

AVERAGED = ("roc_auc", "average_precision")


def one_label(chunk: Chunk, index: int) -> Chunk:
    """The rows as two classes: with that label, and without."""
    return replace(
        chunk,
        label=chunk.label[index],
        scores={model: scores[index] for model, scores in chunk.scores.items()},
        predictions={model: given[index] for model, given in chunk.predictions.items()},
    )


@dataclass
class LabelFigures(Figures):
    # Each label's own figures, which are those of two classes.
    labels: dict[str, Figures] = field(default_factory=dict)
    # Over all labels, by threshold. The one key is None for hard labels.
    at_cuts: dict[str | None, list[Estimate]] = field(default_factory=dict)

    def parts(self) -> list[Part]:
        overall = [*(Part(threshold) for threshold in self.at_cuts if threshold is not None), Part()]
        return overall + [
            Part(part.threshold, name) for name, own in self.labels.items() for part in own.parts()
        ]

    def risk(self, part: Part) -> float:
        return np.nan if part.class_name is None else self.labels[part.class_name].risk(Part(part.threshold))

    def classical_rows(self, slices: Keys | None = None, **where: str | None) -> Iterator[Row]:
        for name, own in self.labels.items():
            yield from replace(own, lacks_labels=self.lacks_labels).classical_rows(
                slices, class_name=name, **where
            )

    def of_group(self, index: int) -> "LabelFigures":
        return LabelFigures(
            overall=[estimate.of_group(index) for estimate in self.overall],
            volume=[estimate.of_group(index) for estimate in self.volume],
            lacks_labels=np.any(self.lacks_labels) and self.lacks_labels[index],
            labels={name: own.of_group(index) for name, own in self.labels.items()},
            at_cuts={name: [each.of_group(index) for each in found] for name, found in self.at_cuts.items()},
        )

    def _found(self, part: Part) -> list[Estimate]:
        if part.class_name is not None:
            return self.labels[part.class_name].estimates(Part(part.threshold))
        at_cut = self.at_cuts.get(part.threshold) or self.at_cuts.get(None, [])
        return at_cut + super()._found(part)


class LabelSums:
    def __init__(
        self,
        grouped: GroupedCases,
        plan: Plan,
        model: str,
        wanted: Wanted,
        sums_of: Callable[[int, Wanted], TwoClassSums],
        callers: Mapping[str | None, Sequence[Caller]],
    ) -> None:
        """`sums_of` measures the label at an index. `callers` give each label's calls, by threshold."""
        self._grouped, self._plan, self._wanted = grouped.as_one_class(), plan, wanted
        self._stream = (list(plan.spec.models).index(model), 5)
        self._is_ranked = model in plan.targets and bool(wanted.among(plan.metrics.of_kind("ranking")))
        needed = wanted if wanted.ids is None or not self._is_ranked else Wanted({*wanted.ids, *AVERAGED})
        indices = range(len(plan.inputs.classes))
        self._labels = grouped.cases.side_by_side(lambda index: sums_of(index, needed), indices)
        # By threshold: (group, bucket, one class, wrong or all right).
        self._matches = {name: grouped.total(_tally_matches, callers=each) for name, each in callers.items()}
        self._is_unreachable = {name: any(c.is_unreachable for c in each) for name, each in callers.items()}
        # By label and metric: (group, estimate then replicates), with the lighter pseudo-rows of a mean.
        self._light: list[dict[str, FloatArray]] = []
        if self._is_ranked:
            smoother = self._smoother(EACH)
            masses = smoother.shares[..., None, None] * RANKING_MASS

            def lightly_smoothed(index: int) -> dict[str, FloatArray]:
                pseudo = smoother.resampling.uneven_pseudo_rows(masses[:, index], (*self._stream, 0, index))
                return self._labels[index].ranking_with(pseudo, [BINARY[id] for id in AVERAGED])

            self._light = grouped.cases.side_by_side(lightly_smoothed, indices)

    def figures(self, pool: Pool = EACH) -> LabelFigures:
        smoother, classes = self._smoother(pool), self._plan.inputs.classes
        labels = [own.figures(pool).only(self._wanted) for own in self._labels]
        return LabelFigures(
            overall=self._ranking(pool, smoother),
            labels=dict(zip(classes, labels, strict=True)),
            at_cuts={threshold: self._at_a_cut(threshold, pool, smoother) for threshold in self._matches},
        )

    def _smoother(self, pool: Pool) -> ClassSmoother:
        """Each label's positive cases stand for a class."""
        units = [vars(own.calls.grouped.resampling(pool).units).values() for own in self._labels]
        positives = Units(*(np.stack(sums, axis=-1)[:, 1] for sums in zip(*units, strict=True)))
        resampling = replace(self._grouped.resampling(pool), units=positives)
        return ClassSmoother(resampling, self._sizes(pool)[..., 1], self._stream)

    def _sizes(self, pool: Pool) -> FloatArray:
        """A pseudo-row's weight, by (group, label, negative or positive)."""
        return np.stack([own.calls.pseudo_row_sizes(pool) for own in self._labels], axis=1)

    def _at_a_cut(self, threshold: str | None, pool: Pool, smoother: ClassSmoother) -> list[Estimate]:
        metrics = self._wanted.among(self._plan.metrics.of_kind("threshold"))
        if self._is_unreachable[threshold] or not metrics:
            return undefined(metrics, f"{UNREACHABLE} for some label", len(smoother.sizes))
        # (class, flagged or cleared, group, estimate then replicates, label)
        cells = np.stack([own.calls.unsmoothed(threshold, pool) for own in self._labels], axis=-1)
        pseudo = smoother.resampling.uneven_pseudo_rows(
            smoother.shares[..., None, None] * CALL_MASS, (*self._stream, 1)
        )
        smoothed = cells.copy()
        smoothed[:, :, :, 1:] += (pseudo * self._sizes(pool)[..., None, None]).transpose(2, 3, 0, 4, 1)
        all_right = self._all_right(threshold, pool)
        plain, calls = (LabelCalls(Counts.of(each), all_right) for each in (cells, smoothed))

        def estimate(metric: Metric) -> Estimate:
            values = metric.compute(calls)
            if not metric.mean_of:
                return estimate_of(metric, values)
            by_label = BINARY[metric.mean_of].compute(plain.counts[:, 0])
            values = smoother.corrected_mean(values, metric.compute(plain))
            return with_classes_covered(estimate_of(metric, values), by_label.T, "labels")

        return list(map(estimate, metrics))

    def _all_right(self, threshold: str | None, pool: Pool) -> FloatArray:
        tally, resampling = self._matches[threshold], self._grouped.resampling(pool)
        sums, sizes = (
            resampling.sums_by_class(pool.add_up(tally)),
            resampling.pseudo_row_sizes(self._grouped.correlation(tally)),
        )
        sums[..., 1:] += resampling.pseudo_rows(CALL_MASS[:1], (*self._stream, 2)) * sizes[..., None, None]
        return ratio(sums[:, 0, 1], sums[:, 0].sum(axis=1))

    def _ranking(self, pool: Pool, smoother: ClassSmoother) -> list[Estimate]:
        metrics = self._wanted.among(self._plan.metrics.of_kind("ranking"))
        if not self._is_ranked:
            return undefined(metrics, NO_SCORES, len(smoother.sizes))
        positives = [own.calls.grouped.class_weights[:, 1] for own in self._labels]
        by_label = {
            id: np.stack(
                [pool.mean(own[id], weights) for own, weights in zip(self._light, positives, strict=True)], -1
            )
            for id in AVERAGED
        }
        return [
            with_classes_covered(
                estimate_of(metric, smoother.corrected_mean(metric.compute(LabelRanks(**by_label)))),
                by_label[str(metric.mean_of)][:, 0].T,
                "labels",
            )
            for metric in metrics
        ]


def _tally_matches(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], callers: Sequence[Caller]
) -> FloatArray:
    is_right = np.ones(len(chunk), bool)
    for index, caller in enumerate(callers):
        is_right &= caller(one_label(chunk, index)) == chunk.label[index]
    return by_cell(cells, shape, is_right.view(np.int8), 2, chunk.weight)[:, :, None]
