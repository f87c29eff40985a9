"""Validated rows, as the statistics receive them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from reportgen.results.context import Source
from reportgen.results.recalibration import Recalibration
from reportgen.stats.arrays import FloatArray, HashArray, IntArray
from reportgen.workers import Handle

PENDING = -1
"""In `label`: it has yet to arrive, or is not due."""
ABSTAINED = -1
"""In `predictions`: the model gave no answer."""
UNDATED = -(2**31)
"""In `day`: the row has no date."""


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of one dataset. Every array has the rows on its last axis."""

    # Index into `Inputs.classes`, so with two classes 1 is positive. With several labels to a case it is
    # (classes, rows) of 0 and 1, a pending row being PENDING throughout. Outputs have that shape too.
    label: IntArray
    # By model, as written, in float32 or float64: one type for all chunks. Multi-class: (classes, rows).
    scores: dict[str, FloatArray] = field(default_factory=dict)
    # By model, coded like `label`. A multi-class model with scores has its winning class here too.
    predictions: dict[str, IntArray] = field(default_factory=dict)
    # By threshold, the decisions that were logged: 1 for flagged, else 0. Only the headline's must be.
    flagged: dict[str, IntArray] = field(default_factory=dict)
    # Under "false_positive" or "false_negative", if that cost is a column: what the error costs in each row.
    costs: dict[str, FloatArray] = field(default_factory=dict)
    weight: FloatArray | None = None
    # How many cases each row stands for: whole numbers from 1, as float64.
    count: FloatArray | None = None
    # A hash of the cluster's value that is the same in every chunk, process and file format.
    cluster: HashArray | None = None
    # By column as the spec spells it, also one that is only crossed: index into `LoadedTable.slice_values`.
    slices: dict[str, IntArray] = field(default_factory=dict)
    # By column, as `Inputs.features` describes them.
    features: dict[str, FloatArray | IntArray] = field(default_factory=dict)
    # Of the time column: days since 1970 in the calendar of `LoadedTable.zone`, or UNDATED.
    day: IntArray | None = None
    # With cross-validation: index into `LoadedTable.folds`, and a hash of the case like `cluster`'s.
    fold: IntArray | None = None
    case: HashArray | None = None

    def __len__(self) -> int:
        return int(self.label.shape[-1])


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
    # Rows left out for being dated over a day after the as-of date, and rows kept that have no date.
    future: int = 0
    undated: int = 0
    # The first and last date of the rows that are kept, if the dataset is followed over time.
    dates: tuple[date, date] | None = None
    # The zone in which times became days. None if the dates were taken as they are written.
    zone: str | None = None
    # The thresholds whose decisions the dataset has logged.
    logged: frozenset[str] = frozenset()


Kind = Literal["number", "date", "category"]


class Feature(NamedTuple):
    """Numbers are floats and dates are float days since 1970, NaN if blank. A category indexes `values`."""

    kind: Kind
    # In natural order, `(blank)` last, and the same for every dataset.
    values: tuple[str, ...] = ()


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
    # The day that the report stands for.
    as_of: date = date.max
    # By column. A dataset other than the headline's may lack any of them.
    features: dict[str, Feature] = field(default_factory=dict)
    # By column, why `features: all` left it out.
    skipped_features: dict[str, str] = field(default_factory=dict)
    recalibrations: list[Recalibration] = field(default_factory=list)
    # For the terminal: what was amiss, though not enough to refuse the data.
    warnings: list[str] = field(default_factory=list)
