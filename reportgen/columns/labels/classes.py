"""Decides, over all datasets, what the classes are. Nothing becomes negative by accident."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.columns.chunk import ABSTAINED, PENDING
from reportgen.columns.labels.role import NO_CLASS, ClassColumn, Flagged, Label, Prediction, too_many_classes
from reportgen.columns.reading import Reading
from reportgen.columns.scores.role import WinningClass
from reportgen.columns.sightings import SeenValue, commonest_spellings, values_in
from reportgen.read.partitions import REPEATED_HEADER, Fault
from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import did_you_mean, fold, listed, natural_order, quoted, value_key

_STRANGERS_TOLD = 5
_YES_OR_NO = {"1": 1, "0": 0}


@dataclass(frozen=True)
class Classes:
    names: list[str]
    negatives: list[str]
    # The index in `names` for each value's key.
    codes: dict[str, int]


class _Column(NamedTuple):
    reading: Reading
    role: ClassColumn
    values: dict[str, SeenValue]

    @property
    def name(self) -> str:
        return self.role.column

    @property
    def is_label(self) -> bool:
        return isinstance(self.role, Label)

    def fault(self, key: str, kind: str, message: str, mend: str) -> tuple[int, Fault]:
        """About the rows that have this value, with the partition of the first."""
        value = self.values[key]
        return value.partition, Fault(kind, self.name, value.row, value.rows, message, mend)


class ClassResolver:
    """Faults in rows go to their dataset's reading, and faults in the spec to `faults`."""

    def __init__(self, spec: Spec, readings: Sequence[Reading]) -> None:
        self._spec, self._readings = spec, readings
        self._is_whole = all(reading.is_whole for reading in readings)
        self.faults: list[SpecFault] = []
        self._columns = [column for reading in readings for column in _class_columns(reading)]
        self._labels = [column for column in self._columns if column.is_label]
        self.label_keys = {key for column in self._labels for key in column.values}
        self._columns = [column for column in self._columns if not self._is_yes_or_no(column)]
        self._found = commonest_spellings(column.values for column in self._columns)
        self._found |= commonest_spellings(column.values for column in self._labels)

    def resolve(self) -> Classes:
        """The classes, whose codes are also given to every role that reads them."""
        classes = self._find_classes()
        for reading in self._readings:
            for role in reading.roles:
                if isinstance(role, ClassColumn | WinningClass):
                    role.codes = classes.codes | {NO_CLASS: PENDING if isinstance(role, Label) else ABSTAINED}
                if isinstance(role, Flagged):
                    role.codes = _YES_OR_NO | role.codes
        return classes

    def _is_yes_or_no(self, column: _Column) -> bool:
        """Whether it has decisions as true and false, or 1 and 0, where neither of these is a class."""
        classes = self.label_keys | set(map(value_key, self._spec.named_classes))
        is_clear = classes.isdisjoint(_YES_OR_NO) and column.values.keys() <= _YES_OR_NO.keys()
        return isinstance(column.role, Flagged) and is_clear

    def _find_classes(self) -> Classes:
        if self._spec.multi_label:
            names = self._spec.classes
            return Classes(names, [], {value_key(name): code for code, name in enumerate(names)})
        if len(self._found) > limits.CLASSES:
            column = max(self._columns, key=lambda column: len(column.values))
            self.faults.append(SpecFault(("datasets", column.reading.name), *too_many_classes(column.name)))
            return Classes([], [], {})
        if lists := self._lists_of_labels():
            message = f"the labels are lists, such as {quoted(lists[0])}"
            mend = "If a case can have several labels, add `multi_label: true`. If not, list the `classes`."
            self.faults.append(SpecFault(("label",), message, mend))
            return Classes([], [], {})
        self._refuse_repeated_headers()
        return self._multiclass() if self._spec.is_multiclass else self._binary()

    def _lists_of_labels(self) -> list[str]:
        """The labels, if every one is in brackets and the spec names none of them."""
        names = [self._found[key] for key in self._in_order(self.label_keys)]
        is_named = not self.label_keys.isdisjoint(map(value_key, self._spec.named_classes))
        return names if not is_named and all(name[0] + name[-1] in ("[]", "{}") for name in names) else []

    def _binary(self) -> Classes:
        spec = self._spec
        positive_name = spec.positive_class or "positive"
        positive = value_key(positive_name)
        negatives = {value_key(name): name for name in spec.negative_class}
        rest = self._found.keys() - {positive}
        if positive not in self._found and not rest <= negatives.keys():
            if self._is_whole:
                self.faults.append(self._positive_not_found(positive_name))
        elif spec.one_vs_rest:
            negatives = {key: self._found[key] for key in self._in_order(rest)}
            self._refuse_other_codings([c for c in self._labels if positive in c.values], {positive})
        else:
            negatives = negatives or self._commonest(rest)
            mend = (
                "Correct it. If it does count as negative, list every negative class in `negative_class`"
                " or set `one_vs_rest: true`."
            )
            self._refuse_strangers({positive: positive_name, **negatives}, mend)
        names = list(negatives.values())
        negative_name = (
            names[0] if len(names) == 1 else f"not {positive_name}" if spec.positive_class else "negative"
        )
        return Classes([negative_name, positive_name], names, dict.fromkeys(negatives, 0) | {positive: 1})

    def _multiclass(self) -> Classes:
        names: dict[str, str] = {}
        for name in self._spec.named_classes:
            names.setdefault(value_key(name), name)
        if names:
            self._refuse_strangers(
                names, "Correct it, or add the class to `classes` and every model's `scores`."
            )
        else:
            names = {key: self._found[key] for key in self._in_order(self._found)}
            self._refuse_other_codings([column for column in self._labels if column.values][:1], set())
            # While labels are on their way, the predictions say what the classes are.
            labelled = set(names) if self._spec.missing == "pending" else self.label_keys
            if len(labelled) < 3 and self._is_whole:
                found = listed(names[key] for key in self._in_order(labelled))
                message = f"the labels are only {found}, so the spec needs a `positive_class`"
                mend = "Add the class that the models look for. If there are more classes, list `classes`."
                self.faults.append(SpecFault(("label",), message, mend))
        return Classes(list(names.values()), [], {key: code for code, key in enumerate(names)})

    def _in_order(self, keys: Iterable[str]) -> list[str]:
        return sorted(keys, key=lambda key: natural_order(self._found[key]))

    def _commonest(self, keys: set[str]) -> dict[str, str]:
        """The negative class that goes without saying: the commonest other label, else prediction."""

        def rows(key: str, columns: list[_Column]) -> int:
            return sum(column.values[key].rows for column in columns if key in column.values)

        ranked = sorted(self._in_order(keys), key=lambda k: (-rows(k, self._labels), -rows(k, self._columns)))
        return {key: self._found[key] for key in ranked[:1]}

    def _positive_not_found(self, name: str) -> SpecFault:
        found = [self._found[key] for key in self._in_order(self._found)]
        message = f"{quoted(name)} is nowhere in the data, whose classes are {listed(found)}"
        mend = "Name one of them. If there really are no positives, name the rest in `negative_class`."
        return SpecFault(("positive_class",), message, did_you_mean(name, found) + mend)

    def _refuse_repeated_headers(self) -> None:
        """Files that were run together leave rows of column names, which could pass for further classes."""
        for label in self._labels:
            own = [column for column in self._columns if column.reading is label.reading]
            # Columns called 0 and 1 may well hold the classes 0 and 1, but then they share them.
            holders = [[other for other in own if value_key(column.name) in other.values] for column in own]
            if len(own) > 1 and holders == [[column] for column in own]:
                label.reading.report([label.fault(value_key(label.name), "header", *REPEATED_HEADER)])

    def _refuse_strangers(self, known: dict[str, str], mend: str) -> None:
        expected = listed(known.values())
        for column in self._columns:
            strangers = [key for key in column.values if key not in known]
            faults = []
            for position, key in enumerate(strangers):
                name = self._found[key]
                message = f"{quoted(name)} in column {quoted(column.name)} is none of the classes {expected}"
                advice = did_you_mean(name, known.values()) + mend if position < _STRANGERS_TOLD else mend
                is_prediction = isinstance(column.role, Prediction)
                if not (column.is_label or is_prediction):
                    advice = "Write decisions as the labels are written, or map them in `class_names`."
                elif is_prediction and len(strangers) == len(column.values):
                    advice = (
                        "Write predictions as the labels are written, or map them in `class_names`."
                        " Numbers to cut are a model's `score`."
                    )
                elif position < _STRANGERS_TOLD:
                    aside = "`ignore_labels`" if column.is_label else "the model's `abstain`"
                    advice += f" If it is no class, list it in {aside}."
                # The last one told stands for the rest.
                kind = f"stranger {min(position, _STRANGERS_TOLD - 1)}"
                faults.append(column.fault(key, kind, message, advice))
            column.reading.report(faults)

    def _refuse_other_codings(self, trusted: list[_Column], known: set[str]) -> None:
        """Where any value would be accepted, 1 and 0 beside yes and no would all pass for further classes."""

        def keys(column: _Column) -> set[str]:
            # Among several classes, true and false are words, which the codes 0, 1 and 2 do not match.
            spellings = (spelling for value in column.values.values() for spelling in value.spellings)
            return set(map(fold, spellings) if self._spec.is_multiclass else column.values)

        known = known.union(*map(keys, trusted))
        if self._spec.is_multiclass:
            known = known.union(*(own for own in map(keys, self._labels) if known & own))
        for column in self._columns:
            if known and len(column.values) > 1 and known.isdisjoint(keys(column)):
                own = listed(self._found[key] for key in self._in_order(column.values))
                expected = listed(self._found.get(key, key) for key in sorted(known))
                message = f"column {quoted(column.name)} holds {own}, and none of the classes {expected}"
                mend = "Write classes one way everywhere, or list them in `negative_class` or `classes`."
                first = next(iter(column.values.values()))
                column.reading.report(
                    [(first.partition, Fault("coding", column.name, first.row, 1, message, mend))]
                )


def _class_columns(reading: Reading) -> Iterator[_Column]:
    for role in reading.of_kind(ClassColumn):
        values = values_in(reading.seen(role))
        values.pop(NO_CLASS, None)
        yield _Column(reading, role, values)
