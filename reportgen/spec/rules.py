"""Checks between a spec's keys, and the defaults that depend on other keys."""

from collections.abc import Collection, Iterator
from typing import get_args

from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault, not_both, repeats, ruled_out, unknown
from reportgen.spec.groupings import folds_of, settle_groupings
from reportgen.spec.keys.datasets import Dataset
from reportgen.spec.keys.models import Model
from reportgen.spec.keys.thresholds import CostColumn, Rule, Threshold
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import fold, is_folder_name, listed, quoted
from reportgen.spec.outputs import settle_outputs

_NEED_ROWS = (
    "weight",
    "count",
    "cluster",
    "slices",
    "features",
    "cross_validation",
    "ignore_labels",
    "max_fpr",
    "multi_label",
)


def settle_structure(spec: Spec, frames: Collection[str]) -> Iterator[SpecFault]:
    """Everything but the headline and the checks. `frames` are the datasets given as DataFrames."""
    yield from _check_name(spec.name)
    if not spec.datasets:
        mend = "Add `datasets: {test: predictions.csv}`, or give one with --data or `data=`."
        yield SpecFault(("datasets",), "there are no datasets", mend)
    for name, dataset in spec.datasets.items():
        yield from _check_dataset(spec, name, dataset, is_frame=name in frames)
    if spec.datasets and all(dataset.counts for dataset in spec.datasets.values()):
        yield from _settle_published(spec)
    else:
        yield from _check_tables_beside_rows(spec)
    yield from settle_outputs(spec)
    yield from settle_groupings(spec)
    yield from unknown(("reference",), "model", spec.reference, spec.models)
    spec.reference = spec.reference or next(iter(spec.models), None)
    yield from _settle_thresholds(spec)
    yield from _check_costs(spec)
    if spec.archive and not spec.history:
        message = "earlier runs can keep their pages only if they are stored"
        yield SpecFault(("archive",), message, "Add `history: true`.", (("history",),))


def _check_costs(spec: Spec) -> Iterator[SpecFault]:
    if not spec.costs:
        return
    if not any(cost.times if isinstance(cost, CostColumn) else cost for _, cost in spec.costs):
        yield SpecFault(("costs",), "both costs are zero", "Say what a false alarm and a miss cost.")
    tables = [name for name, dataset in spec.datasets.items() if dataset.counts]
    if tables and any(isinstance(cost, CostColumn) for _, cost in spec.costs):
        message = f"{quoted(tables[0])} is a published table, which has no column of costs"
        yield SpecFault(("costs",), message, "Give each cost as a number.")


def _check_name(name: str | None) -> Iterator[SpecFault]:
    if name is not None and not is_folder_name(name):
        mend = "Give the spec a `name` made of letters, digits, dashes and underscores."
        yield SpecFault(("name",), f"{quoted(name)} cannot be the name of the report's folder", mend)


def _check_dataset(spec: Spec, name: str, dataset: Dataset, is_frame: bool) -> Iterator[SpecFault]:
    here = ("datasets", name)
    if dataset.counts:
        for key in sorted(dataset.model_fields_set - {"counts", "role"}):
            yield SpecFault(
                (*here, key), f"a published table has no rows, so no `{key}`", "Delete one of them."
            )
        if not any(dataset.counts.model_dump().values()):
            yield SpecFault((*here, "counts"), "all four counts are zero", "Copy in the table's counts.")
        return
    yield from not_both(here, dataset, "path", "database")
    if bool(dataset.database) != bool(dataset.query) and not (dataset.path and dataset.database):
        mend = 'Write {database: "${URL}", query: "select * from scored"}.'
        yield SpecFault(here, "`database` and `query` go together", mend)
    elif not (dataset.path or dataset.database or is_frame):
        mend = "Add one, or give the data with --data or `data=`."
        yield SpecFault(here, "there is no `path`, `database` or `counts`", mend)
        return
    if not (dataset.label or spec.label):
        mend = "Add `label:` and the column of actual classes."
        yield SpecFault(("label",), "`label` is missing", mend, ((*here, "label"),))
    yield from not_both(here, dataset, "key", "by_position")
    is_matched = dataset.key or dataset.by_position
    if (dataset.join and not is_matched) or (dataset.by_position and not dataset.join):
        mend = "Write `join: [scores.csv], key: id`, where every file has the column id."
        yield SpecFault(here, "`join` goes together with `key` or `by_position`", mend)
    yield from not_both((*here, "rows"), dataset, "rows", "database")
    if (count := dataset.count or spec.count) and fold(count) == fold(dataset.weight or spec.weight or ""):
        message = f"{quoted(count)} is both the `count` and the `weight`"
        mend = "Keep `count` if a row stands for that many cases, or `weight` if the rows are a sample."
        yield SpecFault((*here, "count") if dataset.count else ("count",), message, mend)
    yield from repeats((*here, "columns"), dataset.columns)
    yield from repeats((*here, "where"), dataset.where)
    for position, joined in enumerate(dataset.join):
        for names in (joined.columns, joined.rename, joined.rename.values()):
            yield from repeats((*here, "join", position), names)


def _settle_published(spec: Spec) -> Iterator[SpecFault]:
    yield from ruled_out(
        spec, _NEED_ROWS, "needs rows, and published tables have none", "Delete it.", "datasets"
    )
    if len(spec.models) > 1:
        yield SpecFault(
            ("models",), "published tables describe one model", "Delete `models`.", (("datasets",),)
        )
    spec.models = {name: Model() for name in spec.models or ["model"]}


def _check_tables_beside_rows(spec: Spec) -> Iterator[SpecFault]:
    for name, dataset in spec.datasets.items():
        if dataset.counts and (len(spec.models) > 1 or not spec.positive_class):
            message = "a published table can sit beside data files only with one model and a `positive_class`"
            yield SpecFault(
                ("datasets", name), message, "Give the table a spec of its own.", (("positive_class",),)
            )


def _settle_thresholds(spec: Spec) -> Iterator[SpecFault]:
    scored = [name for name, model in spec.models.items() if model.score_columns and not spec.is_multiclass]
    causes = (("models",), ("datasets",), ("positive_class",))
    logged = next((threshold for threshold in spec.thresholds if threshold.flagged), None)
    if logged and (spec.multi_label or not scored):
        message = (
            "`flagged` stands in for a cut on two classes' scores. Other decisions are a model of their own"
        )
        mend = f"Move them to `models`, as {quoted(logged.name)}: {{prediction: {quoted(logged.flagged)}}}."
        yield SpecFault(("thresholds", spec.thresholds.index(logged), "flagged"), message, mend, causes)
    elif spec.thresholds and spec.is_multiclass:
        message = "`thresholds` needs a `positive_class`"
        yield SpecFault(("thresholds",), message, "Add one, or delete this key.", causes)
    elif spec.thresholds and not scored:
        yield SpecFault(("thresholds",), "no model has a `score` to cut", "Delete `thresholds`.", causes)
    if not scored:
        return
    names: set[str] = set()
    for position, threshold in enumerate(spec.thresholds):
        here = ("thresholds", position)
        if threshold.name in names:
            message = f"two thresholds are named {quoted(threshold.name)}"
            yield SpecFault(here, message, "Rename or delete one.", (("thresholds",),))
        names.add(threshold.name)
        yield from _check_threshold(spec, here, threshold, scored)
    if not spec.thresholds:
        spec.thresholds = [Threshold(name="0.5", value=0.5)]
        spec.model_fields_set.discard("thresholds")


def _check_threshold(
    spec: Spec, here: Location, threshold: Threshold, scored: list[str]
) -> Iterator[SpecFault]:
    if len(threshold.rules) != 1:
        message = f"a threshold needs one rule, and this has {listed(threshold.rules) or 'none'}"
        yield SpecFault(here, message, f"Give one of {', '.join(get_args(Rule))}.")
        return
    rule, source = threshold.rule, threshold.chosen_on
    if rule in ("value", "top", "top_share", "flagged"):
        if source:
            yield SpecFault(
                (*here, "chosen_on"), f"`{rule}` is not chosen on any dataset", "Delete `chosen_on`."
            )
    elif source is None:
        mend = f"Add `chosen_on:` and one of {listed(spec.datasets)}, ideally not the one that you test on."
        yield SpecFault(here, f"`{rule}` needs `chosen_on`, the dataset on which to choose the cut", mend)
    elif source in spec.datasets and spec.datasets[source].counts:
        message = f"{quoted(source)} is a published table, which has no scores to cut"
        yield SpecFault((*here, "chosen_on"), message, "Choose the cut on a data file.")
    else:
        yield from unknown((*here, "chosen_on"), "dataset", source, spec.datasets)
    if threshold.confidence is not None:
        yield from _check_guarantee(spec, (*here, "confidence"), threshold)
    if threshold.value is not None:
        yield from _check_cuts_of_logits(spec, (*here, rule), threshold.value)
    if rule == "minimize" and not spec.costs:
        mend = "Add `costs: {false_positive: 1, false_negative: 10}`, with your own figures."
        yield SpecFault((*here, rule), "the cheapest cut needs `costs`", mend, (("costs",),))
    if isinstance(threshold.value, dict):
        for name in threshold.value:
            yield from unknown((*here, rule, name), "model", name, spec.models)
            if name in spec.models and name not in scored:
                message = f"model {quoted(name)} has no `score` to cut"
                yield SpecFault((*here, rule, name), message, "Delete its cut.", (("models", name),))
        if lacking := [name for name in scored if name not in threshold.value]:
            yield SpecFault(
                (*here, rule), f"there is no cut for {listed(lacking)}", "Give every scored model one."
            )


def _check_guarantee(spec: Spec, here: Location, threshold: Threshold) -> Iterator[SpecFault]:
    """The guarantee counts cases, so it holds only if each row is one, and independent of the others."""
    if threshold.rule not in ("min_sensitivity", "min_specificity"):
        yield SpecFault(
            here, "`confidence` goes only with `min_sensitivity` or `min_specificity`", "Delete it."
        )
        return
    if getattr(threshold, threshold.rule) == 1:
        message = f"no number of cases can guarantee a `{threshold.rule}` of 1"
        yield SpecFault(here, message, "Lower the target, or delete `confidence`.")
    source = spec.datasets.get(threshold.chosen_on or "", Dataset())
    folds = folds_of(spec, str(threshold.chosen_on)) if threshold.chosen_on in spec.datasets else None
    obstacles = {
        "clusters": spec.cluster or source.cluster,
        "weights": spec.weight or source.weight,
        "repeated folds": folds and folds.repeat,
    }
    for obstacle in filter(obstacles.get, obstacles):
        message = f"`confidence` needs independent cases of equal weight, so it cannot go with {obstacle}"
        yield SpecFault(here, message, "Delete `confidence`, and check the cut on other rows instead.")


def _check_cuts_of_logits(spec: Spec, here: Location, cuts: float | dict[str, float]) -> Iterator[SpecFault]:
    for name, model in spec.models.items():
        cut = cuts.get(name) if isinstance(cuts, dict) else cuts
        if (model.recalibrate or model.has_logits) and cut is not None and not 0 < cut < 1:
            message = f"the scores of {quoted(name)} become probabilities, so its cut must be between 0 and 1"
            mend = "Write a probability: a logit of 0 is 0.5. Each model can have its own: {model: cut, ...}."
            yield SpecFault(here, message, mend)
