"""The part of a dataset that a check is about: slices, the gap between them, or periods."""

import itertools
import re
from collections.abc import Iterator

from reportgen.results.groups import SMALL, SliceInfo
from reportgen.spec.baseline import example_period, period_length
from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault, not_both
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.groups import CROSS
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import BLANK, choices, did_you_mean, fold, listed, quoted, value_key
from reportgen.spec.period_names import period_name, read_period
from reportgen.stats.tasks import Task

EVERY = "*"
"""As a check's class, or as a slice's value."""
_ON_SLICES: tuple[Location, ...] = (("slices",),)
# A check takes one of each pair at most.
_EXCLUSIVE = [
    *itertools.combinations(("slice", "gap", "ratio"), 2),
    *itertools.product(("gap", "ratio"), ("versus",)),
    *itertools.product(("period", "since"), ("gap", "ratio", "versus")),
]


def names_slice(written: str | None, info: SliceInfo) -> bool:
    """Whether a check's `slice` is this one. Its values match as classes do."""
    if written in (None, info.key, f"{info.column}={EVERY}"):
        return written is not None
    rest, own = f"{CROSS}{written}", info.crossed or {info.column: info.value}
    for column, value in reversed(own.items()):
        rest, found, given = rest.rpartition(f"{CROSS}{column}=")
        if not found or value_key(given) != value_key(value):
            return False
    return not rest


def followed_in_slices(task: Task) -> list[str]:
    """The metrics that a stored run keeps of its slices."""
    shown = (metric.id for metric in task.metrics.shown_in("trend") if metric.has_interval)
    return list(dict.fromkeys((*task.watched, "balanced_accuracy", *shown)))


def settle_scope(spec: Spec, here: Location, check: Check) -> Iterator[SpecFault]:
    if clash := next((fault for pair in _EXCLUSIVE for fault in not_both(here, check, *pair)), None):
        yield clash._replace(mend="Make two checks, or delete one.")
        return
    for key in ("gap", "ratio"):
        if written := getattr(check, key):
            setattr(check, key, _slicing_named(spec, written) or written)
            if getattr(check, key) not in spec.slicings:
                yield _unknown_slicing(spec, (*here, key), written)
    if check.slice is not None:
        yield from _settle_slice(spec, (*here, "slice"), check, check.slice)
    if check.since:
        yield from _settle_since(spec, (*here, "since"), check, check.since)
    if check.period:
        yield from _settle_period(spec, (*here, "period"), check, check.period)
    if check.period or check.since in ("baseline", "previous"):
        yield from _check_timeline(spec, here, check)
    if check.slice and check.since and not check.period and check.since in spec.datasets:
        message = "`slice` is followed over time, and not from one dataset to another"
        yield SpecFault(
            here,
            message,
            f"Make {quoted(check.since)} the `baseline` of `time`, and write `since: baseline`.",
        )


def _slicing_named(spec: Spec, written: str) -> str | None:
    """A cross's columns may be named in any order."""

    def parts(name: str) -> list[str]:
        return sorted(map(fold, name.split("&")))

    return next((name for name in spec.slicings if parts(name) == parts(written)), None)


def _unknown_slicing(spec: Spec, here: Location, written: str) -> SpecFault:
    mend = "List it under `slices`." if fold(written) in map(fold, spec.slice_columns) else ""
    mend = mend or choices(written, spec.slicings) or "List the column under `slices`."
    return SpecFault(here, f"unknown slice column {quoted(written)}", mend, _ON_SLICES)


def _settle_slice(spec: Spec, here: Location, check: Check, written: str) -> Iterator[SpecFault]:
    """Spell the columns, their order and their bands as `slices` does."""
    name, equals, value = written.rpartition("=")
    if not equals:
        yield SpecFault(here, f"{quoted(written)} is not a slice", "Write column=value, or column=* for all.")
        return
    if value.strip() == EVERY and (slicing := _slicing_named(spec, name)):
        check.slice = f"{slicing}={EVERY}"
        return
    for slicing, columns in sorted(spec.slicings.items(), key=lambda item: -len(item[1])):
        if (values := _values_of(columns, written)) is None:
            continue
        if set(values.values()) == {EVERY}:
            check.slice = f"{slicing}={EVERY}"
            return
        for column, value in values.items():
            bands = {value_key(band): band for band in spec.slice_columns[column].band_names}
            values[column] = bands.get(value_key(value), value)
            if value == EVERY:
                yield SpecFault(here, "* stands for every slice of a cross, not some", f"Write {slicing}=*.")
            elif bands and value_key(value) not in (*bands, BLANK, SMALL):
                yield SpecFault(
                    here,
                    f"{quoted(column)} has no band {quoted(value)}",
                    f"Choose from {listed(bands.values())}.",
                )
        # Otherwise a cell of a cross that is not listed would pass for one column's value.
        others = [
            part.partition("=")[0]
            for value in values.values()
            for part in value.split("&")[1:]
            if "=" in part
        ]
        if any(fold(other) in map(fold, spec.slice_columns) for other in others):
            yield SpecFault(
                here, "these columns are not crossed", "List them under `slices` as [one, other].", _ON_SLICES
            )
        check.slice = CROSS.join(f"{column}={values[column]}" for column in columns)
        return
    yield _unknown_slicing(spec, here, written.partition("=")[0])


def _values_of(columns: list[str], written: str) -> dict[str, str] | None:
    """Each column's value in `a=x & b=y`. A column or a value may itself hold = or &."""
    for equals in reversed([found.start() for found in re.finditer("=", written[:1000])]):
        column = next((column for column in columns if fold(column) == fold(written[:equals])), None)
        if column is None:
            continue
        rest, others = written[equals + 1 :], [other for other in columns if other != column]
        if not others:
            return {column: rest.strip() or BLANK}
        for found in re.finditer("&", rest[:1000]):
            if later := _values_of(others, rest[found.end() :]):
                return {column: rest[: found.start()].strip() or BLANK, **later}
    return None


def _settle_since(spec: Spec, here: Location, check: Check, written: str) -> Iterator[SpecFault]:
    if fold(written) in ("baseline", "previous") and (spec.has_timeline or written not in spec.datasets):
        check.since = fold(written)
    elif written not in spec.datasets:
        mend = did_you_mean(written, [*spec.datasets, "baseline", "previous"])
        mend += "Write `baseline`, `previous` or a dataset. The baseline's periods are set in `time`."
        yield SpecFault(
            here, f"there is no {quoted(written)} to compare with", mend, (("datasets", written),)
        )
    elif written == check.dataset:
        yield SpecFault(
            here, f"this compares {quoted(written)} with itself", "Name the other one as `dataset`."
        )
    elif check.period and not (spec.time and spec.time.baseline == written):
        message = f"periods are compared with the baseline, which {quoted(written)} is not"
        yield SpecFault(
            here, message, f"Delete `period`, or give `time` the `baseline` {quoted(written)}.", (("time",),)
        )
    elif check.period:
        check.since = "baseline"


def _settle_period(spec: Spec, here: Location, check: Check, written: str) -> Iterator[SpecFault]:
    span, by = read_period(written), period_length(spec)
    if fold(written) == "latest":
        check.period = "latest"
    elif span and span.by == by:
        check.period = period_name(span.end, by)
    elif spec.history or spec.time:
        mend = f"Write `latest`, or a {by} such as {example_period(spec)}."
        yield SpecFault(here, f"{quoted(written)} is not one of the periods", mend, (("time",),))


def _check_timeline(spec: Spec, here: Location, check: Check) -> Iterator[SpecFault]:
    if not spec.has_timeline:
        if check.period or check.since not in spec.datasets:
            mend = "Add `time: {column: ...}`, or `history: true` to follow stored runs."
            yield SpecFault(here, "there are no periods to judge", mend, (("time",), ("history",)))
        return
    check.period = check.period or "latest"
    for key in ("dataset",) if spec.time_column else ("dataset", "model", "threshold"):
        if getattr(check, key) not in (None, getattr(spec.headline, key)):
            message = f"{'periods' if spec.time_column else 'stored runs'} follow only the headline's {key}"
            yield SpecFault((*here, key), message, f"Delete `{key}`, or change `headline`.", (("headline",),))
    if check.class_name and not spec.time_column:
        yield SpecFault(
            (*here, "class"),
            "stored runs do not follow single classes",
            "Delete `class`, or add `time: {column: ...}`.",
        )
