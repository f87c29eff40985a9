"""One column of a file that has no spec yet, and what can be said of it alone."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.columns.dates.days import days_in
from reportgen.first_spec.vocabulary import TIME, words_of
from reportgen.read.arrow import from_texts
from reportgen.spec import limits
from reportgen.spec.names import value_key
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Each row's text. A value has one spelling, and a missing one is blank.
    cells: NDArray[np.object_]
    # (row,) and (row, item), if the column holds numbers or lists of them.
    numbers: FloatArray | None = None
    lists: FloatArray | None = None

    def take(self, rows: BoolArray) -> "Column":
        if rows.all():
            return self
        numbers, lists = (None if values is None else values[rows] for values in (self.numbers, self.lists))
        return Column(self.name, self.cells[rows], numbers, lists)

    @cached_property
    def words(self) -> set[str]:
        return set(words_of(self.name))

    def is_called(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    @cached_property
    def counts(self) -> Counter[str]:
        """Rows by value."""
        return Counter(filter(None, self.cells))

    @cached_property
    def texts(self) -> list[str]:
        return list(self.counts)

    @cached_property
    def keys(self) -> set[str]:
        return set(map(value_key, self.texts))

    @property
    def has_missing(self) -> bool:
        return self.counts.total() < len(self.cells)

    def codes_among(self, classes: Iterable[str]) -> IntArray:
        """Each row's place among the classes, or -1."""
        places = {value_key(name): place for place, name in enumerate(classes)}
        by_text = {text: places.get(value_key(text), -1) for text in self.texts}
        return np.array([by_text.get(cell, -1) for cell in self.cells], int)

    def holds(self, texts: Iterable[str]) -> BoolArray:
        """The rows that have one of these values."""
        return self.codes_among(texts) >= 0

    def is_written(self, pattern: str) -> bool:
        return all(re.fullmatch(pattern, text, re.IGNORECASE) for text in self.texts)

    @cached_property
    def is_fractional(self) -> bool:
        return self.numbers is not None and bool((self.numbers > np.floor(self.numbers)).any())

    @cached_property
    def is_probability(self) -> bool:
        if self.numbers is None or not self.is_fractional:
            return False
        return not ((self.numbers < 0) | (self.numbers > 1 + 1e-6)).any()

    @cached_property
    def is_date(self) -> bool:
        is_possible = self.lists is None and (self.numbers is None or self.is_called(TIME))
        return bool(is_possible and self.texts and days_in(from_texts(self.texts[:20])))

    @property
    def is_flag(self) -> bool:
        return len(self.texts) <= 2 and self.keys <= {"0", "1"}

    @property
    def has_label_lists(self) -> bool:
        return self.lists is None and any(t[0] + t[-1] == "[]" and "{" not in t for t in self.texts[:100])

    @cached_property
    def is_categorical(self) -> bool:
        """Whether it could hold classes: few whole numbers or texts, and not one to a row."""
        if self.is_fractional or self.lists is not None or not 0 < len(self.texts) <= limits.CLASSES:
            return False
        return len(self.texts) <= max(2, 0.7 * self.counts.total()) and not self.is_date

    @cached_property
    def is_serial(self) -> bool:
        """Whether it numbers the rows, in any order, or rises with every one."""
        if self.numbers is None or self.is_fractional or len(self.texts) < max(len(self.cells), 3):
            return False
        return bool(np.ptp(self.numbers) == len(self.cells) - 1 or (np.diff(self.numbers) > 0).all())


def combinations(*columns: Column) -> Counter[tuple[str, ...]]:
    """Rows by the values that they have in these columns."""
    return Counter(zip(*(column.cells for column in columns), strict=True))


def determines(given: list[Column], other: Column) -> bool:
    """Whether rows that agree in the given columns always agree in the other."""
    return len(combinations(*given)) == len(combinations(*given, other))


def tell_rows_apart(*columns: Column) -> bool:
    return len(combinations(*columns)) == len(columns[0].cells)
