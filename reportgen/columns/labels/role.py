"""Columns with one class in each row: labels, predictions and logged decisions."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from reportgen.columns.block_rows import DAY, BlockRows, Parsed, Slot
from reportgen.columns.chunk import PENDING
from reportgen.columns.dates.role import last_day_due
from reportgen.columns.role import Column, Role, own_or_shared
from reportgen.columns.sightings import Sighting, recoded, sightings_in
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.partitions import Fault
from reportgen.read.values.categories import Coded
from reportgen.spec import limits
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import BLANK, nearest, quoted, value_key
from reportgen.spec.outputs import ClassNames
from reportgen.stats.arrays import BoolArray, IntArray

NO_CLASS = ""
"""The text of a label that is pending, of an abstention, and of a missing value."""

_IF_A_CLASS = "If it is a class, name it in `negative_class` or `classes`."
IF_BLANK_IS_A_CLASS = f"If a blank means a class, say which: `class_names: {{{BLANK}: 0}}`."


class Named(NamedTuple):
    """A column's classes, the rows that are set aside, and the rows that have none."""

    classes: Coded
    is_set_aside: BoolArray
    is_missing: BoolArray


@dataclass(frozen=True)
class Naming:
    """What the spec says of the classes' names. All but `class_names` are keys."""

    class_names: ClassNames
    # These are classes even if they look like markers of a missing value.
    named: frozenset[str]
    positive: str | None

    @classmethod
    def of(cls, spec: Spec, is_label: bool = False) -> Self:
        named = frozenset(map(value_key, spec.named_classes))
        return cls(
            class_names_of(spec, is_label), named, spec.positive_class and value_key(spec.positive_class)
        )

    def apply(self, rows: BlockRows, coded: Coded, set_aside: Collection[str] = ()) -> Named:
        """The classes under their `class_names`, without those whose key is in `set_aside`."""
        names, is_set_aside, is_missing = [], [], []
        for written in coded.texts:
            text = self._without_zero_decimals(written) if rows.decimal == "comma" else written
            name = self.class_names.of_value(text)
            key = value_key(name)
            is_set_aside.append((key or BLANK) in set_aside or (value_key(text) or BLANK) in set_aside)
            is_marker = key in MISSING_MARKERS and key not in self.named and name == text
            is_missing.append(is_marker and not is_set_aside[-1])
            names.append(NO_CLASS if is_marker or is_set_aside[-1] else name)
        return Named(
            Coded(coded.codes, names), _rows_with(coded, is_set_aside), _rows_with(coded, is_missing)
        )

    def _without_zero_decimals(self, text: str) -> str:
        """Beside decimal commas, the class 1.0 is written 1,0."""
        whole = re.fullmatch(r"([+-]?\d+),0+", text.strip())
        return whole[1] if whole and value_key(text) not in self.named else text


def class_names_of(spec: Spec, is_label: bool) -> ClassNames:
    """Under `missing: pending` a blank label is pending, whatever a blank means in other columns."""
    if is_label and spec.missing == "pending":
        return ClassNames(
            {value: name for value, name in spec.class_names.items() if value_key(value) != BLANK}
        )
    return ClassNames(spec.class_names)


def _rows_with(coded: Coded, is_chosen: list[bool]) -> BoolArray:
    return np.isin(coded.codes, np.flatnonzero(is_chosen).astype(coded.codes.dtype))


def too_many_classes(column: str) -> tuple[str, str]:
    message = f"column {quoted(column)} has more than the limit of {limits.CLASSES:,} classes"
    return (
        message,
        "Check that it is the right column. A model that gives numbers is written {score: column}.",
    )


def not_due(values: dict[Slot, IntArray], last_day: int | None) -> BoolArray | bool:
    """The rows whose label is not due yet, given what has been read of them."""
    return False if last_day is None else values[DAY] > last_day


def refuse_misspelt_label(rows: BlockRows, label: str) -> None:
    """Labels may have yet to get a column, but a slip in its name must not pass for that."""
    used = set(map(value_key, rows.request.columns))
    if meant := nearest(label, (name for name in rows.header if value_key(name) not in used), cutoff=0.8):
        message = f"there is no column {quoted(label)}, which {rows.request.named_at[label]} names"
        mend = f"Did you mean {quoted(meant)}? If no label has arrived, add a blank column."
        rows.add([Fault("absent", label, 0, 0, message, mend)])


@dataclass
class ClassColumn(Role[Coded, list[Sighting]]):
    """Its values must be among the classes, which `ClassResolver` finds and gives codes to."""

    naming: Naming
    codes: dict[str, int] = field(default_factory=dict, kw_only=True)

    def nothing_seen(self) -> list[Sighting]:
        return []

    def record(self, values: Coded, block: Parsed, seen: list[Sighting]) -> None:
        seen += sightings_in(values, block)

    def finish(self, block: Parsed) -> IntArray | None:
        return recoded(block.values[self.slot], self.codes)

    def _read_classes(self, rows: BlockRows, set_aside: Collection[str] = ()) -> Named:
        coded = rows.categories(self.column)
        if coded is None:
            nowhere = np.zeros(len(rows), bool)
            return Named(rows.refuse_too_many(self.column, *too_many_classes(self.column)), nowhere, nowhere)
        return self.naming.apply(rows, coded, set_aside)

    def _note_missing(self, rows: BlockRows, missing: BoolArray, advice: str = "") -> None:
        if not missing.any():
            return
        if rows.text(self.column, int(missing.argmax())):
            advice = f"{advice} {_IF_A_CLASS}"
        else:
            advice = f"{advice.replace('list it', f'list {BLANK}')} {IF_BLANK_IS_A_CLASS}"
        rows.note_missing(self.column, missing, advice.strip())


@dataclass
class IgnoredLabels(Role[None, None]):
    """Leaves out the rows that have one of `ignore_labels`."""

    naming: Naming
    keys: frozenset[str]

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for label in Label.declared(spec, dataset) if spec.ignore_labels else ():
            yield cls(
                Slot("ignored"), label.columns, label.naming, frozenset(map(value_key, spec.ignore_labels))
            )

    def read(self, rows: BlockRows, seen: None) -> None:
        if self.column in rows.columns and (coded := rows.categories(self.column)):
            rows.leave_out(self.naming.apply(rows, coded, self.keys).is_set_aside, "ignored")


@dataclass
class Label(ClassColumn):
    # Under `labels_after`, the labels of later rows count as pending, even those that have arrived.
    last_day_due: int | None

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        if not spec.multi_label:
            name, place = own_or_shared(spec, dataset, "label")
            column = Column(name, "categories", place, is_optional=spec.missing == "pending")
            yield cls(Slot("label"), [column], Naming.of(spec, is_label=True), last_day_due(spec, dataset))

    def read(self, rows: BlockRows, seen: list[Sighting]) -> Coded:
        if self.column not in rows.columns:
            refuse_misspelt_label(rows, self.column)
            return rows.blanks()
        labels, _, is_missing = self._read_classes(rows)
        if rows.missing != "pending":
            is_missing &= np.logical_not(not_due(rows.values, self.last_day_due))
            self._note_missing(rows, is_missing, "If it has yet to arrive, add `missing: pending`.")
        return labels

    def finish(self, block: Parsed) -> IntArray:
        labels = recoded(block.values[self.slot], self.codes)
        labels[not_due(block.values, self.last_day_due)] = PENDING
        return labels


@dataclass
class Prediction(ClassColumn):
    abstentions: frozenset[str]
    # With a confidence, the model has scores in place of predictions.
    has_confidence: bool

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for name, model in spec.models.items():
            if model.prediction and not spec.multi_label:
                columns = [Column(model.prediction, "categories", ("models", name))]
                abstentions = frozenset(map(value_key, model.abstain))
                yield cls(
                    Slot("predictions", name), columns, Naming.of(spec), abstentions, bool(model.confidence)
                )

    def read(self, rows: BlockRows, seen: list[Sighting]) -> Coded:
        calls, _, is_missing = self._read_classes(rows, self.abstentions)
        self._note_missing(rows, is_missing, "If the model gave no answer, list it in `abstain`.")
        return calls

    def finish(self, block: Parsed) -> IntArray | None:
        return None if self.has_confidence else super().finish(block)


class Flagged(ClassColumn):
    """The classes that were acted on, for `flagged`. Only the headline's dataset needs them."""

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for position, threshold in enumerate(spec.thresholds):
            if threshold.flagged:
                place, is_optional = ("thresholds", position, "flagged"), dataset != spec.headline.dataset
                column = Column(threshold.flagged, "categories", place, is_optional)
                yield cls(Slot("flagged", threshold.name), [column], Naming.of(spec))

    def read(self, rows: BlockRows, seen: list[Sighting]) -> Coded | None:
        if self.column not in rows.columns:
            return None
        decisions, _, is_missing = self._read_classes(rows)
        if self.columns[0].is_optional and is_missing.all():
            return None
        self._note_missing(rows, is_missing)
        return decisions
