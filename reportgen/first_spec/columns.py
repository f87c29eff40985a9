"""One column of a file that has no spec yet, and what can be said of it alone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from reportgen.columns.dates.days import readings_of
from reportgen.first_spec.vocabulary import TIME, words_of
from reportgen.spec import limits
from reportgen.spec.names import value_key
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class SampledColumn:
    name: str
    # (row,) Each row's place in `texts`, or -1 where the value is missing.
    codes: IntArray
    texts: list[str]
    # (row,) and (row, item), if the column holds numbers or lists of them.
    numbers: FloatArray | None = None
    lists: FloatArray | None = None
    # If it holds lists of labels: the labels in each of `texts`.
    label_lists: dict[str, list[str]] | None = None

    def take(self, rows: BoolArray) -> "SampledColumn":
        """These rows alone, without the values that only others have."""
        codes = self.codes[rows]
        used = np.unique(codes[codes >= 0])
        return replace(
            self,
            codes=np.where(codes < 0, -1, np.searchsorted(used, codes)),
            texts=[self.texts[code] for code in used],
            numbers=None if self.numbers is None else self.numbers[rows],
            lists=None if self.lists is None else self.lists[rows],
        )

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.name)

    def is_called(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(value_key, self.texts))

    @cached_property
    def counts(self) -> IntArray:
        """Rows by value."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.texts))

    @property
    def has_missing(self) -> bool:
        return bool((self.codes < 0).any())

    def holds(self, texts: Iterable[str]) -> BoolArray:
        """The rows that have one of these values."""
        wanted = set(map(value_key, texts))
        return np.isin(self.codes, [code for code, key in enumerate(self.keys) if key in wanted])

    def codes_among(self, classes: list[str]) -> IntArray:
        """Each row's place among the classes, or -1."""
        places = {value_key(name): place for place, name in enumerate(classes)}
        return np.array([*(places.get(key, -1) for key in self.keys), -1])[self.codes]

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
        return bool(is_possible and self.texts and readings_of(self.texts[:20]))

    @property
    def days(self) -> tuple[date, date] | None:
        """The first and last date, unless they could be day first as well as month first."""
        readings = readings_of(self.texts)
        if not readings or any((days != readings[0]).any() for days in readings):
            return None
        return EPOCH + timedelta(int(readings[0].min())), EPOCH + timedelta(int(readings[0].max()))

    @property
    def is_flag(self) -> bool:
        return len(self.texts) <= 2 and set(self.keys) <= {"0", "1"}

    @cached_property
    def is_categorical(self) -> bool:
        """Whether it could hold classes: few whole numbers or texts, and not one to a row."""
        if self.is_fractional or self.lists is not None or not 0 < len(self.texts) <= limits.CLASSES:
            return False
        return len(self.texts) <= max(2, 0.7 * self.counts.sum()) and not self.is_date

    @cached_property
    def is_serial(self) -> bool:
        """Whether it numbers the rows, in any order, or rises with every one."""
        if self.numbers is None or self.is_fractional or len(self.texts) < max(len(self.codes), 3):
            return False
        return bool(np.ptp(self.numbers) == len(self.codes) - 1 or (np.diff(self.numbers) > 0).all())


def combinations(columns: Iterable[SampledColumn]) -> IntArray:
    """A code for each row, the same where all these columns agree."""
    combined: IntArray = np.zeros(1, np.int64)
    for column in columns:
        combined = np.unique(combined * (len(column.texts) + 1) + column.codes + 1, return_inverse=True)[1]
    return combined


def determines(given: list[SampledColumn], other: SampledColumn) -> bool:
    """Whether rows that agree in the given columns always agree in the other."""
    return bool(combinations(given).max() == combinations([*given, other]).max())


def tell_rows_apart(columns: list[SampledColumn]) -> bool:
    combined = combinations(columns)
    return bool(combined.max() + 1 == len(combined))
