"""Columns of folds, repeats and cases."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reportgen.columns.block_rows import BlockRows
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.partitions import Fault
from reportgen.read.values.categories import Coded, code_type, distinct_texts
from reportgen.spec.models import CrossValidation
from reportgen.spec.names import natural_order, tidy, value_key
from reportgen.stats.arrays import BoolArray, HashArray, IntArray

Fold = tuple[str | None, str]
"""A repeat's name, if there are repeats, and a fold's."""

_CARET_RESAMPLE = re.compile(r"(Fold\d+)\.(Rep\d+)")


class CodedFolds(NamedTuple):
    codes: IntArray
    # None for rows that have no fold.
    folds: list[Fold | None]


@dataclass
class FoldScan:
    """What was seen of a partition's folds."""

    rows: Counter[Fold] = field(default_factory=Counter)
    # Outside the headline's dataset, these are faults only if other rows do have folds.
    lacking: list[Fault] = field(default_factory=list)


def read_folds(
    rows: BlockRows, named: CrossValidation, is_required: bool, seen: FoldScan
) -> tuple[CodedFolds, HashArray | None]:
    """Each row's fold, and the hash of its case."""
    from reportgen.read.values.identifiers import hash_texts

    def note_missing(column: str, missing: BoolArray) -> None:
        if is_required:
            rows.note_missing(column, missing)
        elif missing.any():
            seen.lacking.append(
                rows.fault(column, missing, "is missing, though other rows have folds", "Fill it in.")
            )

    def names(column: str) -> Coded:
        coded = distinct_texts(rows.columns[column]) if column in rows.columns else None
        codes, texts = coded or (np.zeros(len(rows), np.int8), [""])
        texts = ["" if value_key(text) in MISSING_MARKERS else tidy(text) for text in texts]
        note_missing(column, np.array([not text for text in texts])[codes])
        return Coded(codes, texts)

    codes, texts = names(named.fold)
    folds: list[Fold | None]
    if named.repeat in rows.columns:
        repeats = names(named.repeat)
        pairs, codes = np.unique(repeats.codes.astype(np.int64) * len(texts) + codes, return_inverse=True)
        named_pairs = [
            (repeats.texts[pair // len(texts)], texts[pair % len(texts)]) for pair in pairs.tolist()
        ]
        folds = [pair if all(pair) else None for pair in named_pairs]
    else:
        folds = [_with_own_repeat(text) if text else None for text in texts]
    cases = None
    if named.case in rows.columns:
        keys, missing = rows.identifiers(named.case)
        note_missing(named.case, missing)
        cases = hash_texts(keys)
    return CodedFolds(codes.astype(code_type(len(folds))), folds), cases


def _with_own_repeat(name: str) -> Fold:
    """caret writes the repeat into the fold's name, as in Fold3.Rep2."""
    both = _CARET_RESAMPLE.fullmatch(name)
    return (both[2], both[1]) if both else (None, name)


def fold_key(fold: Fold) -> Fold:
    return fold[0] and value_key(fold[0]), value_key(fold[1])


def folds_in(scans: Sequence[FoldScan]) -> dict[Fold, int]:
    """Each fold's rows, in natural order, under the first in that order of the ways in which it is spelt."""
    total = sum((scan.rows for scan in scans), Counter[Fold]())
    repeats: dict[str | None, str | None] = {}
    spellings: dict[Fold, Fold] = {}
    rows: Counter[Fold] = Counter()
    for fold in sorted(total, key=lambda fold: (natural_order(fold[0] or ""), natural_order(fold[1]))):
        key = fold_key(fold)
        rows[spellings.setdefault(key, (repeats.setdefault(key[0], fold[0]), fold[1]))] += total[fold]
    return dict(rows)
