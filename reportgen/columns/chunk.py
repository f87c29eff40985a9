"""Validated rows, as the statistics receive them."""

from dataclasses import dataclass, field

from reportgen.results.context import Source
from reportgen.stats.arrays import FloatArray, HashArray, IntArray
from reportgen.workers import Handle

CHUNK_ROWS = 1 << 19
"""Readers aim at chunks of this size: large enough to hide each pass's overhead, and no larger."""

PENDING = -1
"""In `label`: it has yet to arrive."""
ABSTAINED = -1
"""In `predictions`: the model gave no answer."""


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of one dataset. Every array has the rows on its last axis."""

    # Index into `Inputs.classes`, so with two classes 1 is positive.
    label: IntArray
    # By model, as written, in float32 or float64: one type for all chunks. Multi-class: (classes, rows).
    scores: dict[str, FloatArray] = field(default_factory=dict)
    # By model, coded like `label`. A multi-class model with scores has its winning class here too.
    predictions: dict[str, IntArray] = field(default_factory=dict)
    weight: FloatArray | None = None
    # A hash of the cluster's value that is the same in every chunk, process and file format.
    cluster: HashArray | None = None
    # By column as the spec spells it, also one that is only crossed: index into `LoadedTable.slice_values`.
    slices: dict[str, IntArray] = field(default_factory=dict)
    # Of the time column: days since 1970, in UTC.
    day: IntArray | None = None
    # With cross-validation: index into `LoadedTable.folds`, and a hash of the case like `cluster`'s.
    fold: IntArray | None = None
    case: HashArray | None = None

    def __len__(self) -> int:
        return len(self.label)


@dataclass(frozen=True)
class LoadedTable:
    """One dataset's rows, in file order."""

    chunks: list[Handle]
    dropped: int
    sources: list[Source]
    # By column, every value or band in natural order, before small slices are pooled.
    slice_values: dict[str, list[str]]
    # Rows left out for having one of `ignore_labels`.
    ignored: int = 0
    # Each (repeat, fold) that occurs, in natural order. Without a column of repeats the first is None.
    folds: list[tuple[str | None, str]] = field(default_factory=list)
    # The dataset whose rows these are a copy of.
    copy_of: str | None = None


@dataclass(frozen=True)
class Inputs:
    """Everything that was read for a spec. Published tables have no entry in `tables`."""

    tables: dict[str, LoadedTable]
    # Names to show. Two classes: [negative, positive], where negative may stand for several.
    classes: list[str]
    # The classes that count as negative, as spelt in the spec or the data.
    negative_classes: list[str]
    # The models whose scores are probabilities in every dataset. Multi-class: each row also sums to about 1.
    probability_models: frozenset[str]
