"""In cross-validation, a case occurs once in each repeat."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.columns.fold_columns import Fold, fold_key
from reportgen.columns.scan import Parsed, Scan
from reportgen.read.partitions import Fault, first_and_count
from reportgen.spec.names import quoted
from reportgen.stats.arrays import scramble

_MEND = (
    "Name the column of repeats in `repeat`, or keep one model's rows with `where`."
    " If a case has several rows, name it in `cluster` instead."
)


def repeated_cases(
    column: str, repeats: Mapping[Fold, int], partitions: Sequence[tuple[list[Parsed], Scan]]
) -> list[tuple[int, Fault]]:
    """The first row whose case has occurred in its repeat, with its partition. `repeats` is by fold's key."""
    blocks, keys = [], []
    for number, (parsed, _) in enumerate(partitions):
        for block in parsed:
            if block.folds and block.case is not None:
                codes = [repeats.get(fold_key(fold), 0) if fold else 0 for fold in block.folds.folds]
                blocks.append((number, block.places))
                keys.append(block.case ^ scramble(np.array(codes, np.uint64))[block.folds.codes])
    if not keys:
        return []
    is_repeated = np.ones(sum(map(len, keys)), bool)
    is_repeated[np.unique(np.concatenate(keys), return_index=True)[1]] = False
    row, count = first_and_count(is_repeated)
    for number, places in blocks if count else ():
        if row < len(places):
            message = f"this case in column {quoted(column)} has occurred before"
            message += " in the same repeat" * any(repeats.values())
            return [(number, Fault("case", column, int(places[row]), count, message, _MEND))]
        row -= len(places)
    return []


def in_rounds(rows: Mapping[Fold, int], cases: int) -> list[Fold] | None:
    """Folds that are numbered right through, as scikit-learn's are, in repeats of `cases` rows."""
    ends = list(itertools.accumulate(rows.values()))
    if ends[-1] % cases or not set(range(cases, ends[-1], cases)) <= set(ends):
        return None
    return [(str((end - 1) // cases + 1), name) for (_, name), end in zip(rows, ends, strict=True)]
