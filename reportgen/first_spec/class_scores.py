"""Columns that are one model's scores for every class: p0 and p1, .pred_no and .pred_yes, or one of lists."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import Column
from reportgen.first_spec.row_tests import adds_up
from reportgen.spec.names import fold, value_key
from reportgen.stats.arrays import FloatArray

_MOST_PARTS = 30


@dataclass(frozen=True, eq=False)
class ClassScores:
    columns: list[Column]
    # What the columns' names share, and the rest of each: its class, if the group `is_named`.
    stem: str
    classes: list[str]
    is_named: bool = False

    @cached_property
    def scores(self) -> FloatArray:
        """(row, class)"""
        lists = self.columns[0].lists
        return np.array([column.numbers for column in self.columns]).T if lists is None else lists

    @property
    def is_numbered(self) -> bool:
        return all(name.isdigit() for name in self.classes)

    @cached_property
    def are_probabilities(self) -> bool:
        return adds_up(self.scores)

    @property
    def are_logits(self) -> bool:
        """Hugging Face's trainer calls its logits `predictions`. Log-probabilities are logits too."""
        is_said = self.is_called(words.LOGIT | {"predictions"}) and (self.is_named or self.is_numbered)
        return (is_said and not self.are_probabilities) or adds_up(np.exp(np.minimum(self.scores, 1)))

    def is_called(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint(words.words_of(self.stem))


def find_class_scores(columns: Iterable[Column], classes: list[str]) -> list[ClassScores]:
    """Each set of columns that scores these classes, and perhaps others that no row has."""
    found: list[ClassScores] = []
    for group in filter(_is_one_model, groups_by_name(columns, classes)):
        if not any(column in other.columns for other in found for column in group.columns):
            found.append(group)
    return found


def groups_by_name(columns: Iterable[Column], classes: list[str]) -> Iterator[ClassScores]:
    """Columns of lists, and columns whose names differ in one place. The surest come first."""
    families: dict[tuple[str, str], dict[str, Column]] = {}
    # R and Spark put dots or underscores in place of a class's signs.
    spellings = {
        re.sub(r"\W", sign, value_key(name)): name for sign in ("_", ".", r"\g<0>") for name in classes
    }
    for column in columns:
        if column.lists is not None and column.lists.shape[1] >= len(classes):
            yield ClassScores([column], column.name, [])
        # The probability of a class that is never predicted is a whole number.
        elif column.is_fractional or (column.numbers is not None and column.is_flag):
            parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|.", column.name)[:_MOST_PARTS]
            for start, end in itertools.combinations(range(len(parts) + 1), 2):
                before, own, after = (
                    "".join(some) for some in (parts[:start], parts[start:end], parts[end:])
                )
                family = families.setdefault((fold(before), fold(after)), {})
                family[spellings.get(value_key(own), own)] = column
    known, unnamed = set(classes), []
    for ends in sorted(families, key=lambda ends: -len("".join(ends))):
        stem = " ".join(ends).strip()
        family = {name: c for name, c in families[ends].items() if stem or name in known or c.is_probability}
        named, numbered = list(filter(known.__contains__, family)), list(filter(str.isdigit, family))
        whole = ClassScores(list(family.values()), stem, list(family), len(named) == len(classes))
        if whole.is_named:
            present = ClassScores([family[name] for name in named], stem, named, is_named=True)
            # Beside p_a and p_b, p_c belongs to the model though no row is a c.
            is_whole = whole.are_probabilities or (whole.are_logits and whole.is_numbered)
            yield whole if is_whole and not present.are_probabilities else present
        elif len(numbered) == len(classes):
            unnamed.append(ClassScores([family[name] for name in numbered], stem, numbered))
        elif len(family) == len(classes) and (whole.are_probabilities or whole.is_called(words.LOGIT)):
            unnamed.append(whole)
    yield from unnamed


def _is_one_model(group: ClassScores) -> bool:
    # Such as one-hot labels.
    if not any(column.is_fractional or column.lists is not None for column in group.columns):
        return False
    if group.are_probabilities or group.are_logits:
        return True
    # Such as model_0 and model_1, or logit_old and logit_new.
    is_pair = len(group.columns) == 2 and all(column.is_probability for column in group.columns)
    if is_pair or (not group.is_named and words.MODEL.union(words.RIVAL).intersection(group.classes)):
        return False
    # Features are often numbered, but are seldom named for each class.
    return (group.is_named and not group.is_numbered) or group.is_called(words.OUTPUT)
