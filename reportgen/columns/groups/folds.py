"""Columns of folds, repeats and cases."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from reportgen.columns.block_rows import COUNT, BlockRows, Parsed, Slot
from reportgen.columns.role import Column, Role, own_or_shared
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.partitions import Fault
from reportgen.read.values.categories import Coded, code_type, distinct_texts
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import natural_order, tidy, value_key
from reportgen.stats.arrays import BoolArray, HashArray, IntArray

Fold = tuple[str | None, str]
"""A repeat's name, if there are repeats, and a fold's."""

_CARET_RESAMPLE = re.compile(r"(Fold\d+)\.(Rep\d+)")


FOLD, CASE = Slot("fold"), Slot("case")


@dataclass
class FoldScan:
    """What was seen of a partition's folds."""

    rows: Counter[Fold] = field(default_factory=Counter)
    # Where folds are optional, these are faults only if other rows do have folds.
    lacking: list[Fault] = field(default_factory=list)


def _columns(spec: Spec, dataset: str, *keys: str) -> list[Column]:
    """The spec's `cross_validation` binds only the headline's dataset, as others may have been held out."""
    named, place = own_or_shared(spec, dataset, "cross_validation")
    is_optional = not (spec.datasets[dataset].cross_validation or dataset == spec.headline.dataset)
    names = {key: getattr(named, key, None) for key in keys}
    return [Column(name, "identifiers", (*place, key), is_optional) for key, name in names.items() if name]


def _note_missing(rows: BlockRows, column: Column, missing: BoolArray, seen: FoldScan) -> None:
    if not column.is_optional:
        rows.note_missing(column.name, missing)
    elif missing.any():
        what = "is missing, though other rows have folds"
        seen.lacking.append(rows.fault(column.name, missing, what, "Fill it in."))


@dataclass
class Folds(Role[list[Coded], FoldScan]):
    """Reads the column of folds, and that of repeats if there is one."""

    # By the fold's key. It stays empty if the dataset turns out to have no folds.
    codes: dict[Fold, int] = field(default_factory=dict)

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        if columns := _columns(spec, dataset, "fold", "repeat"):
            yield cls(FOLD, columns)

    def nothing_seen(self) -> FoldScan:
        return FoldScan()

    def read(self, rows: BlockRows, seen: FoldScan) -> list[Coded]:
        fold, *repeat = self.columns
        return [
            _read_names(rows, own, seen) for own in (fold, *repeat) if own is fold or own.name in rows.columns
        ]

    def record(self, values: list[Coded], block: Parsed, seen: FoldScan) -> None:
        codes, folds = folds_of(block)
        for fold, cases in zip(folds, np.bincount(codes, block.values.get(COUNT)).tolist(), strict=False):
            if fold and cases:
                seen.rows[fold] += int(cases)

    def finish(self, block: Parsed) -> IntArray | None:
        if not self.codes:
            return None
        codes, folds = folds_of(block)
        table = [self.codes.get(fold_key(fold), 0) if fold else 0 for fold in folds]
        return np.array(table, code_type(len(self.codes))).take(codes)


@dataclass
class Case(Role[HashArray, FoldScan]):
    has_folds: bool = False

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        if columns := _columns(spec, dataset, "case"):
            yield cls(CASE, columns)

    def nothing_seen(self) -> FoldScan:
        return FoldScan()

    def read(self, rows: BlockRows, seen: FoldScan) -> HashArray | None:
        if self.column not in rows.columns:
            return None
        hashes, missing = rows.hashes(self.column)
        _note_missing(rows, self.columns[0], missing, seen)
        return hashes

    def finish(self, block: Parsed) -> HashArray | None:
        return super().finish(block) if self.has_folds else None


def _read_names(rows: BlockRows, column: Column, seen: FoldScan) -> Coded:
    codes, texts = distinct_texts(rows.columns[column.name]) if column.name in rows.columns else rows.blanks()
    texts = ["" if value_key(text) in MISSING_MARKERS else tidy(text) for text in texts]
    _note_missing(rows, column, np.array([not text for text in texts])[codes], seen)
    return Coded(codes, texts)


def folds_of(block: Parsed) -> tuple[IntArray, list[Fold | None]]:
    """A code for each row, and the fold that each stands for. It is None for rows that have no fold."""
    (codes, texts), *repeats = block.values[FOLD]
    if not repeats:
        return codes, [_with_own_repeat(text) if text else None for text in texts]
    pairs, codes = np.unique(repeats[0].codes.astype(np.int64) * len(texts) + codes, return_inverse=True)
    named = [(repeats[0].texts[pair // len(texts)], texts[pair % len(texts)]) for pair in pairs.tolist()]
    return codes, [pair if all(pair) else None for pair in named]


def _with_own_repeat(name: str) -> Fold:
    """caret writes the repeat into the fold's name, as in Fold3.Rep2."""
    both = _CARET_RESAMPLE.fullmatch(name)
    return (both[2], both[1]) if both else (None, name)


def fold_key(fold: Fold) -> Fold:
    return fold[0] and value_key(fold[0]), value_key(fold[1])


def folds_in(scans: Sequence[FoldScan]) -> dict[Fold, int]:
    """How many cases each fold has, in natural order. A fold that is spelt in several ways gets one name."""
    total = sum((scan.rows for scan in scans), Counter[Fold]())
    repeats: dict[str | None, str | None] = {}
    spellings: dict[Fold, Fold] = {}
    rows: Counter[Fold] = Counter()
    for fold in sorted(total, key=lambda fold: (natural_order(fold[0] or ""), natural_order(fold[1]))):
        key = fold_key(fold)
        rows[spellings.setdefault(key, (repeats.setdefault(key[0], fold[0]), fold[1]))] += total[fold]
    return dict(rows)
