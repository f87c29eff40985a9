"""Columns with few values, such as classes and slices: which occur, how often, and under what spelling."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reportgen.columns.block_rows import COUNT, Parsed
from reportgen.read.values.categories import Coded, code_type
from reportgen.spec.names import BLANK, tidy, value_key
from reportgen.stats.arrays import IntArray


class Sighting(NamedTuple):
    text: str
    cases: int
    first_row: int


def sightings_in(coded: Coded, block: Parsed) -> list[Sighting]:
    cases = np.bincount(coded.codes, block.values.get(COUNT), len(coded.texts))
    firsts = np.full(len(coded.texts), len(coded.codes))
    np.minimum.at(firsts, coded.codes, np.arange(len(coded.codes)))
    return [
        Sighting(text, int(count), int(block.places[first]))
        for text, count, first in zip(coded.texts, cases, firsts, strict=True)
        if count
    ]


def recoded(coded: Coded, codes: dict[str, int]) -> IntArray:
    """A block's own codes as the `codes` that are settled for the values' keys."""
    # A text that has no code is a blank, or one that no kept row has.
    table = [codes.get(value_key(text), codes.get(BLANK, 0)) for text in coded.texts]
    return np.array(table, code_type(max(codes.values(), default=0) + 1)).take(coded.codes)


@dataclass
class SeenValue:
    """Its rows by spelling, and where it first occurs."""

    partition: int
    row: int
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def rows(self) -> int:
        return self.spellings.total()


def values_in(partitions: Iterable[Iterable[Sighting]]) -> dict[str, SeenValue]:
    """By the key that they match on, in the order in which they first occur."""
    found: dict[str, SeenValue] = {}
    forms: dict[str, tuple[str, str]] = {}
    for number, sightings in enumerate(partitions):
        for text, rows, first_row in sorted(sightings, key=lambda seen: seen.first_row):
            key, spelling = forms.get(text) or forms.setdefault(text, (value_key(text), tidy(text)))
            found.setdefault(key, SeenValue(number, first_row)).spellings[spelling] += rows
    return found


def commonest_spellings(columns: Iterable[dict[str, SeenValue]]) -> dict[str, str]:
    """The name to show for each key, whatever the order of the rows."""
    spellings: dict[str, Counter[str]] = {}
    for values in columns:
        for key, value in values.items():
            spellings.setdefault(key, Counter()).update(value.spellings)
    return {key: max(sorted(counts), key=counts.__getitem__) for key, counts in spellings.items()}
