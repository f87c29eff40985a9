"""Several labels to a case: a column of 0 and 1 for each class, or one column of lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.block_rows import BlockRows, Parsed, Slot
from reportgen.columns.chunk import PENDING
from reportgen.columns.dates.role import last_day_due
from reportgen.columns.labels.lists import as_label_lists, places_in_lists
from reportgen.columns.labels.role import class_names_of, not_due, refuse_misspelt_label
from reportgen.columns.role import Column, Role, own_or_shared
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.partitions import Fault
from reportgen.read.values.categories import distinct_texts
from reportgen.spec import limits
from reportgen.spec.document import Location
from reportgen.spec.keys.models import CLASS_FIELD
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import BLANK, did_you_mean, quoted, tidy, value_key
from reportgen.spec.outputs import ClassNames
from reportgen.stats.arrays import BoolArray, IntArray

_FLAGS = {"0": 0, "no": 0, "n": 0, "f": 0, "1": 1, "yes": 1, "y": 1, "t": 1}
_NOT_A_FLAG = 2
_IF_BLANK_IS_NONE = f"If a blank means no label, add `class_names: {{{BLANK}: 0}}`."


@dataclass
class ClassSet(Role[IntArray, set[str]]):
    """Reads (classes, rows) of 0 and 1, with PENDING for a blank. Without `classes` it only sees them."""

    classes: list[str]
    class_names: ClassNames
    is_lists: bool

    @staticmethod
    def _columns(spec: Spec, written: str, place: Location, is_optional: bool = False) -> list[Column]:
        if CLASS_FIELD not in written:
            return [Column(written, "lists", place, is_optional)]
        # A column is called after the class's value, where `class_names` has given it another name.
        values = {name: value for value, name in spec.class_names.items() if value_key(value) != BLANK}
        names = [written.replace(CLASS_FIELD, values.get(name, name)) for name in spec.classes]
        return [Column(name, "categories", place, is_optional) for name in names]

    def nothing_seen(self) -> set[str]:
        return set()

    def _read_sets(self, rows: BlockRows, seen: set[str]) -> IntArray:
        if self.is_lists:
            return self._read_lists(rows, seen)
        return np.stack([self._read_flags(rows, column.name) for column in self.columns])

    def _note_missing(self, rows: BlockRows, is_blank: BoolArray, advice: str = "") -> None:
        """`is_blank` is (classes, rows)."""
        for column, own in zip(self.columns, is_blank, strict=False):
            rows.note_missing(column.name, own, f"{advice} {_IF_BLANK_IS_NONE}".strip())

    def _read_flags(self, rows: BlockRows, column: str) -> IntArray:
        if column not in rows.columns:
            return np.full(len(rows), PENDING, np.int8)
        coded = distinct_texts(rows.columns[column])
        keys = [value_key(text) or value_key(self.class_names.of_value("")) for text in coded.texts]
        table = [PENDING if key in MISSING_MARKERS else _FLAGS.get(key, _NOT_A_FLAG) for key in keys]
        flags = np.array(table, np.int8).take(coded.codes)
        mend = "Write 1 where the case has this label, and 0 where it has not."
        rows.refuse(column, flags == _NOT_A_FLAG, "is neither 0 nor 1", mend)
        return flags

    def _read_lists(self, rows: BlockRows, seen: set[str]) -> IntArray:
        flags = np.zeros((len(self.classes), len(rows)), np.int8)
        if self.column not in rows.columns:
            return flags + PENDING
        places = {value_key(name): place for place, name in enumerate(self.classes)}
        blank = self.class_names.of_value("")
        is_none = bool(blank) and value_key(blank) not in places
        items, lengths, is_missing = as_label_lists(
            rows.columns[self.column], places, "[]" if is_none else blank
        )
        names = [tidy(self.class_names.of_value(text)) if text else "" for text in items.texts]
        if not self.classes:
            seen.update(list(filter(None, names))[: limits.CLASSES + 1])
            return flags
        owners = np.repeat(np.arange(len(rows)), lengths)
        positions = np.array([places.get(value_key(name), -1) for name in names])[items.codes]
        is_set = np.ones(len(owners), bool)

        # A list of 0 and 1 as long as the classes says of each class in turn whether the case has it.
        bits = np.array([{"0": 0, "1": 1}.get(value_key(text), -1) for text in items.texts])[items.codes]
        is_indicator = (lengths == len(places)) & (np.bincount(owners[bits < 0], minlength=len(rows)) == 0)
        in_indicator = is_indicator[owners]
        # But where 0 and 1 are classes, a list such as [1] shows that [0, 1] names both.
        are_names = (~in_indicator & (bits >= 0) & (positions >= 0)).any()
        if in_indicator.any() and not are_names:
            positions = np.where(in_indicator, places_in_lists(lengths), positions)
            is_set = ~in_indicator | (bits == 1)

        if (is_stranger := positions < 0).any():
            stranger = names[items.codes[is_stranger.argmax()]]
            mend = did_you_mean(stranger, self.classes) + "Correct it, or add it to `classes`."
            has_stranger = np.bincount(owners[is_stranger], minlength=len(rows)) > 0
            rows.refuse(
                self.column, has_stranger, f"has {quoted(stranger)}, which is none of the classes", mend
            )
        flags[positions[is_set], owners[is_set]] = 1
        flags[:, is_missing] = PENDING
        return flags


@dataclass
class LabelSet(ClassSet):
    last_day_due: int | None
    # What `class_names` says that a blank is, in a row that has other labels.
    blank_flag: int | None

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        written, place = own_or_shared(spec, dataset, "label")
        if spec.multi_label and (columns := cls._columns(spec, written, place, spec.missing == "pending")):
            names, is_lists = class_names_of(spec, is_label=True), CLASS_FIELD not in written
            blank_flag = _FLAGS.get(value_key(ClassNames(spec.class_names).of_value("")))
            last_day = last_day_due(spec, dataset)
            yield cls(Slot("label"), columns, spec.classes, names, is_lists, last_day, blank_flag)

    def read(self, rows: BlockRows, seen: set[str]) -> IntArray:
        absent = [column.name for column in self.columns if column.name not in rows.columns]
        for name in absent:
            refuse_misspelt_label(rows, name)
        if 0 < len(absent) < len(self.columns):
            message = f"there is no column {quoted(absent[0])}, though other labels have theirs"
            rows.add(
                [Fault("absent", absent[0], 0, 0, message, "Add it, or take its class out of `classes`.")]
            )
            return np.full((len(self.columns), len(rows)), PENDING, np.int8)
        flags = self._read_sets(rows, seen)
        is_blank = (flags == PENDING) & np.logical_not(not_due(rows.values, self.last_day_due))
        if rows.missing != "pending":
            self._note_missing(rows, is_blank, "If it has yet to arrive, add `missing: pending`.")
            return flags
        is_partly_blank = is_blank & ~is_blank.all(axis=0)
        if self.blank_flag is not None:
            return np.where(is_partly_blank, np.int8(self.blank_flag), flags)
        for column, own in zip(self.columns, is_partly_blank, strict=False):
            mend = f"A case is pending only while all its labels are. {_IF_BLANK_IS_NONE}"
            rows.refuse(column.name, own, "is missing, though the case has other labels", mend)
        return flags

    def finish(self, block: Parsed) -> IntArray:
        return np.where(not_due(block.values, self.last_day_due), np.int8(PENDING), block.values[self.slot])


class PredictedSet(ClassSet):
    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for name, model in spec.models.items():
            written = model.prediction if spec.multi_label else None
            if written and (columns := cls._columns(spec, written, ("models", name))):
                names, is_lists = ClassNames(spec.class_names), CLASS_FIELD not in written
                yield cls(Slot("predictions", name), columns, spec.classes, names, is_lists)

    def read(self, rows: BlockRows, seen: set[str]) -> IntArray:
        flags = self._read_sets(rows, seen)
        self._note_missing(rows, flags == PENDING)
        return flags
