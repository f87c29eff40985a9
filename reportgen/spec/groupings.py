"""Slices, features, periods and folds."""

import itertools
from collections.abc import Iterator

from reportgen.spec import limits
from reportgen.spec.baseline import settle_baseline
from reportgen.spec.date_formats import (
    LONGEST_DAYS,
    NUMBER_FORMATS,
    period_of_pattern,
    read_counting,
    reads_dates,
)
from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault, not_both, repeats
from reportgen.spec.keys.datasets import CrossValidation
from reportgen.spec.keys.groups import CROSS, Slicing, Time
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import BLANK, fold, quoted, value_key


def settle_groupings(spec: Spec) -> Iterator[SpecFault]:
    yield from _settle_slices(spec)
    yield from _check_features(spec)
    if spec.time:
        yield from _settle_time(spec, spec.time)
    yield from _check_folds(spec)


def folds_of(spec: Spec, dataset: str) -> CrossValidation | None:
    """The dataset's own `cross_validation`, or else the spec's."""
    return spec.datasets[dataset].cross_validation or spec.cross_validation


def _check_folds(spec: Spec) -> Iterator[SpecFault]:
    places: dict[Location, CrossValidation | None] = {("cross_validation",): spec.cross_validation}
    for name, dataset in spec.datasets.items():
        places["datasets", name, "cross_validation"] = dataset.cross_validation
        if (dataset.count or spec.count) and (folds := folds_of(spec, name)) and folds.case:
            here: Location = ("datasets", name, "count") if dataset.count else ("count",)
            message = "a row that stands for several cases cannot be the one that `case` names"
            yield SpecFault(here, message, "Delete `case`, or write the rows out.")
    for here, folds in places.items():
        if folds:
            yield from repeats(here, folds.model_dump(exclude_none=True).values())


def _check_features(spec: Spec) -> Iterator[SpecFault]:
    if spec.features == "all":
        return
    here = ("features",)
    yield from repeats(here, spec.features)
    if len(spec.features) > limits.FEATURES:
        message = f"there are {len(spec.features):,} features, more than the limit of {limits.FEATURES}"
        yield SpecFault(here, message, "List those that matter most.")
    labels = [spec.label, *(dataset.label for dataset in spec.datasets.values())]
    jobs = {fold(label): "the label" for label in labels if label}
    for name, model in spec.models.items():
        outputs = [] if model.recalibrate else [*model.score_columns, *filter(None, [model.prediction])]
        jobs |= dict.fromkeys(map(fold, outputs), f"an output of model {quoted(name)}")
    for feature in spec.features:
        if job := jobs.get(fold(feature)):
            yield SpecFault(here, f"{quoted(feature)} is {job}, and no input", "Take it out of `features`.")


def _settle_slices(spec: Spec) -> Iterator[SpecFault]:
    """Spell each column one way. Its bands and reference hold wherever it occurs."""
    yield from repeats(("slices",), (CROSS.join(sorted(fold(s.column) for s in own)) for own in spec.slices))
    spellings: dict[str, str] = {}
    described: dict[str, Slicing] = {}
    for position, breakdown in enumerate(spec.slices):
        here = ("slices", position)
        yield from repeats(here, (slicing.column for slicing in breakdown))
        for slicing in breakdown:
            slicing.column = spellings.setdefault(fold(slicing.column), slicing.column)
            if any(lower >= upper for lower, upper in itertools.pairwise(slicing.bands)):
                message = "each edge in `bands` must be above the one before"
                yield SpecFault(
                    here, message, "List them in ascending order, once each, without commas for thousands."
                )
            yield from not_both(here, slicing, "bands", "quantiles")
            is_described = slicing.bands or slicing.quantiles or slicing.reference
            if is_described and described.setdefault(slicing.column, slicing) != slicing:
                message = f"{quoted(slicing.column)} already has other `bands` or another `reference`"
                yield SpecFault(here, message, "Give them once; they hold wherever the column is named.")
    for breakdown in spec.slices:
        breakdown[:] = [described.get(slicing.column, slicing) for slicing in breakdown]


def _settle_time(spec: Spec, time: Time) -> Iterator[SpecFault]:
    if time.column:
        if fold(time.column) in map(fold, spec.slice_columns):
            message = f"{quoted(time.column)} is also under `slices`, and `time` gives its periods already"
            yield SpecFault(("time", "column"), message, "Take it out of `slices`.")
    elif not spec.history and not (isinstance(time.baseline, str) and time.baseline in spec.datasets):
        mend = "Add `column:` and the column of dates, or `history: true` to follow stored runs."
        yield SpecFault(("time",), "there are no periods to follow", mend, (("history",),))
    elif stray := time.model_fields_set & {"by", "format", "zone"}:
        message = f"without a `column`, each stored run is a period, so there is no `{min(stray)}`"
        yield SpecFault(("time",), message, "Name the column of dates, or delete that key.")
    is_blank_a_class = BLANK in map(value_key, spec.class_names)
    if time.labels_after and "missing" not in spec.model_fields_set and not is_blank_a_class:
        spec.missing = "pending"
    if time.format:
        yield from _settle_format(time, time.format)
    yield from settle_baseline(spec, time)


def _settle_format(time: Time, written: str) -> Iterator[SpecFault]:
    here = ("time", "format")
    time.format = "seconds" if written == "%s" else written
    if read_counting(time.format):
        return
    time.format = written.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace("%D", "%m/%d/%y")
    if not reads_dates(time.format):
        mend = (
            'Write it as for strptime, in quotes, such as "%d/%m/%Y", or "%G%V" for a year and its ISO week.'
        )
        mend += f" For numbers, it may be {NUMBER_FORMATS}."
        yield SpecFault(here, f"{quoted(written)} is not a format of dates", mend)
    elif LONGEST_DAYS[length := period_of_pattern(time.format)] > LONGEST_DAYS[time.by]:
        message = f"{quoted(written)} gives only the {length}, so the periods cannot be {time.by}s"
        yield SpecFault(here, message, f"Write `by: {length}`.", (("time", "by"),))
