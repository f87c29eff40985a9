"""Slices against each other. Checks, findings and pages all read these rows, and derive none again."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.measure.engine import Measured, Parts
from reportgen.measure.estimates import Estimate, RowFields, contrast, make_rows
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Keys, group_differences, matched
from reportgen.results.groups import BLANK, REST, SMALL, SliceInfo
from reportgen.stats.arrays import FloatArray, IntArray
from reportgen.stats.classical import Inference, two_sided
from reportgen.stats.disparity import disparities
from reportgen.stats.group_resampling import Rest
from reportgen.stats.intervals import Interval, Likelihood, z_for

TOO_FEW_SLICES = "fewer than two slices have it"
TESTED = (
    "balanced_accuracy",
    "sensitivity",
    "fnr",
    "fpr",
    "prevalence",
    "observed_expected",
    "answered_share",
)
"""With the task's watched metrics, those whose differences from the rest get a p-value for findings."""


def slice_contrasts(
    measured: Measured, infos: Sequence[SliceInfo], model: str, parts: Parts
) -> Iterator[Fields]:
    """Each slice minus the rest and minus any reference slice, and the widest gap and ratio among them."""
    plan, maker = measured.plan, measured.plan.row_maker
    all_keys: Keys = [info.key for info in infos]
    reference = next((index for index, info in enumerate(infos) if info.is_reference), None)
    named = np.flatnonzero([not {SMALL, BLANK} & {info.value, *info.crossed.values()} for info in infos])
    is_headline = model == plan.spec.headline.model
    rest = measured.figures(model, Rest()) if len(infos) > 1 and (reference is None or is_headline) else None
    for part, estimates in parts.items():
        where = {"dataset": measured.rows.name, "model": model, **part._asdict()}
        keys = measured.keys_for(part, all_keys)
        own = [estimate for estimate in estimates if estimate.metric.kind != "count"]
        if reference is not None:
            others = [estimate.of_group([reference]) for estimate in own]
            found = group_differences(own, others, "(in the reference slice)", paired=True)
            apart = [None if key == all_keys[reference] else key for key in keys]
            yield {"slice_differences": maker.rows(found, apart, versus=all_keys[reference], **where)}
        if rest:
            others = [other for _, other in matched(own, rest.estimates(part))]
            if is_headline and part.threshold in (None, plan.spec.headline.threshold):
                tested = {*plan.task.watched, *TESTED}
                others = [maker.with_limits([e])[0] if e.metric.id in tested else e for e in others]
            found = _against_rest(list(matched(own, others)), plan.confidence)
            yield {"slice_differences": maker.rows(found, keys, versus=REST, **where)}
        gaps, ratios = _disparities(own, named, plan.confidence)
        yield {
            "slice_gaps": make_rows(gaps, slice=infos[0].column, **where),
            "slice_ratios": make_rows(ratios, slice=infos[0].column, **where),
        }


def _against_rest(pairs: Sequence[tuple[Estimate, Estimate]], confidence: float) -> list[Estimate]:
    """The differences. Where both sides have limits, p-values too, which reach beyond any replicate."""
    found = [contrast(own, rest, "(in the other slices)", paired=True) for own, rest in pairs]
    if not any(own.limits and rest.limits for own, rest in pairs):
        return found
    own, rest = zip(*pairs, strict=True)
    z = Likelihood(_bounds(own), z_for(confidence)).z_of_excess(_stacked(own), _stacked(rest))
    return [
        difference._replace(p_value=p_values)
        for difference, p_values in zip(found, two_sided(z), strict=True)
    ]


def _stacked(estimates: Sequence[Estimate]) -> Interval:
    """(metric, group)"""
    return Interval(*np.moveaxis(np.array([list(vars(each.interval).values()) for each in estimates]), 1, 0))


def _bounds(estimates: Sequence[Estimate]) -> tuple[FloatArray, FloatArray]:
    low, high = np.array([each.metric.bounds for each in estimates], float).T[..., None]
    return low, high


def _disparities(
    estimates: Sequence[Estimate], named: IntArray, confidence: float
) -> tuple[list[RowFields], list[RowFields]]:
    found: dict[str, tuple[Inference, ...]] = {}
    if len(named) and estimates:
        both = disparities(_stacked(estimates)[:, named], _bounds(estimates), confidence)
        for index, estimate in enumerate(estimates):
            found[estimate.metric.id] = tuple(Inference(*vars(each[index]).values()) for each in both)
    gaps, ratios = [], []
    for metric, _, _, note, limits, _ in estimates:
        gap, ratio = found.get(metric.id, (Inference(), Inference()))
        method = "simultaneous over pairs" if limits else None
        reason = (note if isinstance(note, str) else TOO_FEW_SLICES) if np.isnan(gap.value) else None
        gaps.append(RowFields(metric, gap, method, reason, (0, metric.difference_bounds[1])))
        if metric.bounds[0] >= 0:
            reason = reason or ("it is 0 in every slice" if np.isnan(ratio.value) else None)
            ratios.append(RowFields(metric, ratio, method, reason, (0, 1)))
    return gaps, ratios
