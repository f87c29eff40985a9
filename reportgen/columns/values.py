"""The values of a column of classes or slices, over all of a dataset's partitions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from reportgen.columns.scan import Sighting
from reportgen.spec.names import tidy, value_key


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
