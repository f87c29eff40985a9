"""Slices against each other. Checks, findings and pages all read these rows, and derive none again."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.measure.engine import Measured, Parts
from reportgen.measure.estimates import Estimate, RowFields, contrast, make_rows
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Keys, group_differences, matched
from reportgen.results.groups import BLANK, REST, SMALL, SliceInfo
from reportgen.stats.arrays import IntArray
from reportgen.stats.classical import Inference, two_sided
from reportgen.stats.disparity import disparities
from reportgen.stats.group_resampling import Rest
from reportgen.stats.intervals import Interval, Likelihood, z_for

TOO_FEW_SLICES = "fewer than two slices have it"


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
                others = maker.with_limits(others)
            found = [_against_rest(*pair, plan.confidence) for pair in matched(own, others)]
            yield {"slice_differences": maker.rows(found, keys, versus=REST, **where)}
        gaps, ratios = _disparities(own, named, plan.confidence)
        yield {
            "slice_gaps": make_rows(gaps, slice=infos[0].column, **where),
            "slice_ratios": make_rows(ratios, slice=infos[0].column, **where),
        }


def _against_rest(own: Estimate, rest: Estimate, confidence: float) -> Estimate:
    """The difference. If both sides have limits, a p-value too, which reaches beyond any replicate."""
    difference = contrast(own, rest, "(in the other slices)", paired=True)
    if not (own.limits and rest.limits):
        return difference
    z = Likelihood(own.metric.bounds, z_for(confidence)).z_of_excess(own.interval, rest.interval)
    return difference._replace(p_value=two_sided(z))


def _disparities(
    estimates: Sequence[Estimate], named: IntArray, confidence: float
) -> tuple[list[RowFields], list[RowFields]]:
    found: dict[str, tuple[Inference, ...]] = {}
    for bounds in {estimate.metric.bounds for estimate in estimates} if len(named) else ():
        alike = [estimate for estimate in estimates if estimate.metric.bounds == bounds]
        groups = np.array([list(vars(estimate.interval).values()) for estimate in alike])[..., named]
        both = disparities(Interval(*np.moveaxis(groups, 1, 0)), bounds, confidence)
        for index, estimate in enumerate(alike):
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
