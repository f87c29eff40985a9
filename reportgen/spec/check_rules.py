"""The checks: each must point at a figure that the report will hold."""

import itertools
import math
from collections.abc import Iterator, Mapping

from reportgen.spec.check_scope import followed_in_slices, settle_scope
from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault, unknown
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.metric_choice import check_available, find_metric, has_scores, metric_id, task_of
from reportgen.spec.names import listed, quoted
from reportgen.stats.metrics import BINARY, Metric

# Counts of the data itself, which are exact and say nothing of the model.
_EXACT = ("rows", "labelled_share", "data_age")


def settle_checks(spec: Spec) -> Iterator[SpecFault]:
    for position, check in enumerate(spec.checks):
        here = ("checks", position)
        check.dataset = check.dataset or spec.headline.dataset
        check.model = check.model or spec.headline.model
        strangers = list(_check_names(spec, here, check))
        yield from strangers or settle_scope(spec, here, check)
        metric = find_metric(spec, (*here, "metric"), check.metric, per_class=check.class_name is not None)
        if isinstance(metric, SpecFault):
            yield metric._replace(relies_on=(*metric.relies_on, (*here, "class")))
            continue
        check.metric = metric.id
        yield from _check_bounds(here, check, metric)
        yield from _settle_judge(here, check, metric)
        if not strangers:
            yield from _settle_row(spec, here, check, metric)
            yield from check_optimism(spec, here, check, {})
    # With fewer, even the range of all the replicates falls short of the stated confidence.
    fewest = round(2 / (1 - spec.bootstrap.confidence)) - 1
    if spec.bootstrap.resamples < fewest and any(check.judge != "estimate" for check in spec.checks):
        message = f"{spec.bootstrap.resamples:,} resamples are too few to judge a check by its interval"
        yield SpecFault(("bootstrap", "resamples"), message, f"Ask for {fewest:,} at the very least.")


def check_optimism(
    spec: Spec, here: Location, check: Check, originals: Mapping[str, str]
) -> Iterator[SpecFault]:
    """`originals` gives, for each dataset that is a copy, the one whose rows it has."""
    assert check.dataset
    if check.allow_optimistic or check.metric in (*_EXACT, "psi"):
        return
    chosen_on = next((t.chosen_on for t in spec.thresholds if t.name == check.threshold), None)
    flattering = {chosen_on: f"chose the cut {quoted(check.threshold)}"}
    # A recalibration leaves the ranking as it was.
    if check.metric not in (metric.id for metric in BINARY.of_kind("ranking")):
        flattering[spec.models[str(check.model)].fitted_on] = (
            f"fitted the recalibration {quoted(check.model)}"
        )
    original = originals.get(check.dataset, check.dataset)
    for name, dataset in spec.datasets.items():
        why = "is training data" if dataset.role == "train" else flattering.get(name)
        if why and originals.get(name, name) == original:
            if name != check.dataset:
                why = f"has the same rows as {quoted(name)}, which {why}"
            message = f"{quoted(check.dataset)} {why}, so a check on it is optimistic"
            mend = "Check held-out data, or add `allow_optimistic: true`."
            yield SpecFault(here, message, mend, (("headline",), ("datasets",)))
            return


def _check_names(spec: Spec, here: Location, check: Check) -> Iterator[SpecFault]:
    yield from unknown((*here, "dataset"), "dataset", check.dataset, spec.datasets)
    yield from unknown((*here, "model"), "model", check.model, spec.models)
    yield from unknown((*here, "versus"), "model", check.versus, spec.models)
    yield from unknown((*here, "threshold"), "threshold", check.threshold, [t.name for t in spec.thresholds])
    if (
        check.class_name is not None
        and not task_of(spec).has_class_rows
        and metric_id(check.metric) != "answered_share"
    ):
        yield SpecFault((*here, "class"), "`class` is for specs with several classes or labels", "Delete it.")


def _range_of(check: Check, metric: Metric) -> tuple[str, tuple[float, float]]:
    """What the check judges, in words, and the values that it can take."""
    if check.ratio:
        return "the range of the smallest over the largest", (0, 1)
    if check.gap:
        return f"the range of a gap in {metric.id}", (0, metric.difference_bounds[1])
    if (check.versus or check.since) and metric.kind != "comparison" and metric.id != "psi":
        return f"the range of a difference in {metric.id}", metric.difference_bounds
    return f"{metric.id}'s range", metric.bounds


def _check_bounds(here: Location, check: Check, metric: Metric) -> Iterator[SpecFault]:
    subject, (low, high) = _range_of(check, metric)
    if check.min is None and check.max is None:
        yield SpecFault(here, "a check needs `min` or `max`", "Add the bound that the figure must meet.")
    for key, bound in (("min", check.min), ("max", check.max)):
        if bound is not None and not low <= bound <= high:
            span = f"{low:g} or more" if math.isinf(high) else f"{low:g} to {high:g}"
            is_percentage = low <= bound / 100 <= high and abs(bound) > 1
            mend = f"For {bound:g}%, write {bound / 100:g}." if is_percentage else "Choose a bound in range."
            causes = tuple((*here, cause) for cause in ("versus", "since", "gap", "ratio"))
            yield SpecFault((*here, key), f"{bound:g} is outside {subject}, {span}", mend, causes)
    if check.min is not None and check.max is not None and check.min > check.max:
        yield SpecFault((*here, "min"), f"`min` {check.min:g} is above `max` {check.max:g}", "Exchange them.")


def _settle_judge(here: Location, check: Check, metric: Metric) -> Iterator[SpecFault]:
    if check.judge != "interval":
        return
    if metric.id in _EXACT:
        check.judge = "estimate"
    elif not metric.has_interval:
        yield SpecFault(here, f"{metric.id} has no interval to judge", "Add `judge: estimate`.")


def _settle_row(spec: Spec, here: Location, check: Check, metric: Metric) -> Iterator[SpecFault]:
    """Make sure that the row to be judged exists, and give the check that row's threshold."""
    assert check.model
    assert check.dataset
    models = [check.model, *filter(None, [check.versus])]
    datasets = [check.dataset, *([check.since] if check.since in spec.datasets and not check.period else [])]
    for model, name in itertools.product(models, datasets):
        yield from check_available(spec, (*here, "metric"), metric, model, name)
    if check.versus:
        yield from _check_comparison(spec, (*here, "versus"), check, metric)
    elif metric.kind == "comparison":
        message = f"{metric.id} sets one model against another"
        yield SpecFault(here, message, "Add `versus:` and the reference model.")
    if metric.id == "psi" and not check.since:
        message = "psi sets the scores against earlier ones"
        yield SpecFault(here, message, "Add `since: baseline`, or `since:` and a dataset.")
    if metric.id == "answered_share" and not spec.models[check.model].abstain:
        message = f"model {quoted(check.model)} has no `abstain`, so it answers every row"
        yield SpecFault(
            (*here, "metric"), message, "List the answers that mean no answer.", (("models", check.model),)
        )
    if metric.id == "data_age":
        yield from _check_age(spec, here, check)
    yield from _check_groups(spec, here, check, metric)
    yield from _check_slice_over_time(spec, here, check, metric)
    dataset = spec.datasets[check.dataset]
    if metric.kind == "classical" and (spec.weight or spec.cluster or dataset.weight or dataset.cluster):
        message = f"{metric.id} ignores weights and clusters, so it is undefined here"
        yield SpecFault((*here, "metric"), message, "Check accuracy or roc_auc.")

    is_at_a_cut = metric.kind not in ("ranking", "probability", "data") and metric.id != "roc_auc_delong"
    is_cut = is_at_a_cut and any(has_scores(spec, model, check.dataset) for model in models)
    check.threshold = (check.threshold or spec.headline.threshold) if is_cut else None
    if metric.id == "net_benefit" and any(t.flagged for t in spec.thresholds if t.name == check.threshold):
        message = f"net_benefit needs a cut on probabilities, which {quoted(check.threshold)} is not"
        yield SpecFault(here, message, "Name another `threshold`, or check `cost`.", (("thresholds",),))


def _check_age(spec: Spec, here: Location, check: Check) -> Iterator[SpecFault]:
    if not spec.has_timeline:
        mend = "Add `time: {column: ...}`, or `history: true` to go by stored runs."
        yield SpecFault(here, "data_age needs dates", mend, (("time",), ("history",)))
    if check.dataset != spec.headline.dataset:
        yield SpecFault((*here, "dataset"), "only the headline's dataset has an age", "Delete `dataset`.")


def _check_slice_over_time(spec: Spec, here: Location, check: Check, metric: Metric) -> Iterator[SpecFault]:
    if not (check.slice and check.period):
        return
    kept = followed_in_slices(task_of(spec))
    if metric.id == "psi" or metric.kind in ("count", "classical"):
        yield SpecFault((*here, "slice"), f"{metric.id} is not followed in slices", "Delete `slice`.")
    elif not spec.time_column and metric.id not in kept:
        message = f"stored runs do not keep their slices' {metric.id}"
        yield SpecFault((*here, "metric"), message, f"Choose from {listed(kept, 20)}.")


def _check_groups(spec: Spec, here: Location, check: Check, metric: Metric) -> Iterator[SpecFault]:
    key = next((key for key in ("slice", "gap", "ratio", "since", "period") if getattr(check, key)), None)
    if key is None or (spec.is_multiclass and metric.id == "ece" and key == "since" and not check.period):
        return
    if metric.id == "cutoff":
        yield SpecFault((*here, key), "every slice and period has the same cutoff", f"Delete `{key}`.")
    elif (
        metric.kind == "comparison" or metric.id == "data_age" or (spec.is_multiclass and metric.id == "ece")
    ):
        yield SpecFault((*here, key), f"{metric.id} is given only for a whole dataset", f"Delete `{key}`.")
    elif key in ("slice", "gap", "ratio") and spec.datasets[str(check.dataset)].counts:
        yield SpecFault((*here, key), "a published table has no slices", "Check a data file.")
    elif key in ("gap", "ratio", "since") and metric.kind in ("count", "classical"):
        message = f"`{key}` is not given for {metric.id}"
        yield SpecFault((*here, key), message, "Choose a rate or a score, such as accuracy or roc_auc.")
    elif key == "ratio" and metric.bounds[0] < 0:
        yield SpecFault((*here, key), f"{metric.id} can be negative, so it has no ratio", "Check its `gap`.")


def _check_comparison(spec: Spec, here: Location, check: Check, metric: Metric) -> Iterator[SpecFault]:
    if check.versus == check.model:
        yield SpecFault(
            here, f"this compares {quoted(check.model)} with itself", "Name the other one as `model`."
        )
    elif check.versus != spec.reference and spec.reference in spec.models:
        message = (
            f"models are compared with the reference, {quoted(spec.reference)}, not {quoted(check.versus)}"
        )
        mend = "Name the reference here, or change `reference`."
        yield SpecFault(here, message, mend, (("reference",), ("models",)))
    is_classical = metric.kind == "classical" and metric.id != "roc_auc_delong"
    if metric.id == "cutoff" or metric.of_labels or metric.kind == "data" or is_classical:
        yield SpecFault(
            here, f"models are not compared on {metric.id}", "Delete `versus`, or choose another metric."
        )
