"""The second pass: parsed blocks become chunks, with the codes that all datasets share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.columns.chunk import ABSTAINED, CHUNK_ROWS, PENDING, Chunk
from reportgen.columns.fold_columns import Fold, fold_key
from reportgen.columns.logits import OrderedLogistic
from reportgen.columns.scan import Parsed, Scan
from reportgen.read.values.categories import Coded, code_type
from reportgen.read.values.numbers import widen
from reportgen.spec.names import BLANK, value_key
from reportgen.stats.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class ScoreCoding:
    """How one model's parsed scores become a chunk's."""

    # Whether they are float64 anywhere in the dataset.
    is_double: bool
    # Whether they are probabilities, of which some are a hair outside 0 to 1.
    is_clipped: bool
    logistic: OrderedLogistic | None
    # Multi-class: for each class, the position of its scores.
    positions: list[int] | None


@dataclass(frozen=True)
class Coding:
    """How one dataset's parsed blocks become a chunk's arrays. Codes are by the values' keys."""

    classes: dict[str, int]
    scores: dict[str, ScoreCoding]
    slices: dict[str, dict[str, int]]
    folds: dict[Fold, int]
    # Which of `ORDERS` the dates are in.
    date_order: int | None


def group_blocks(scans: Sequence[Scan]) -> Iterator[list[tuple[int, int]]]:
    """Each chunk's partition and block numbers. Small blocks go together, since each chunk costs time."""
    group: list[tuple[int, int]] = []
    total = 0
    for partition, scan in enumerate(scans):
        for block, rows in enumerate(scan.block_rows):
            if group and total + rows > CHUNK_ROWS:
                yield group
                group, total = [], 0
            group.append((partition, block))
            total += rows
    if group:
        yield group


def make_chunk(
    coding: Coding, block_numbers: Sequence[int], partitions: Sequence[tuple[list[Parsed], Scan]]
) -> Chunk:
    blocks = [parsed[number] for (parsed, _), number in zip(partitions, block_numbers, strict=True)]
    first = blocks[0]
    weight = None if first.weight is None else _joined(block.weight for block in blocks)
    return Chunk(
        label=_recoded([block.label for block in blocks], coding.classes | {BLANK: PENDING}),
        scores={
            model: _scores([block.scores[model] for block in blocks], own)
            for model, own in coding.scores.items()
        },
        predictions={
            model: _recoded(
                [block.predictions[model] for block in blocks], coding.classes | {BLANK: ABSTAINED}
            )
            for model in first.predictions
        },
        weight=None if weight is None else weight.astype(np.float64, copy=False),
        cluster=None if first.cluster is None else _joined(block.cluster for block in blocks),
        slices={
            column: _recoded([block.slices[column] for block in blocks], codes)
            for column, codes in coding.slices.items()
        },
        day=None
        if coding.date_order is None
        else _joined(_days(block, coding.date_order) for block in blocks),
        fold=_joined(_folds(block, coding.folds) for block in blocks) if coding.folds else None,
        case=_joined(block.case for block in blocks)
        if coding.folds and all(block.case is not None for block in blocks)
        else None,
    )


def _joined(parts: Iterable[Any]) -> NDArray[Any]:
    arrays = list(parts)
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _recoded(parts: Sequence[Coded], codes: dict[str, int]) -> IntArray:
    kind = code_type(max(codes.values()) + 1)
    # A text that has no code is one that no kept row has.
    return _joined(
        np.array([codes.get(value_key(text) or BLANK, 0) for text in texts], kind).take(own)
        for own, texts in parts
    )


def _scores(parts: Sequence[list[FloatArray]], coding: ScoreCoding) -> FloatArray:
    def column(position: int) -> FloatArray:
        values = _joined(widen(part[position]) if coding.is_double else part[position] for part in parts)
        return (
            coding.logistic(values) if coding.logistic else values.clip(0, 1) if coding.is_clipped else values
        )

    return column(0) if coding.positions is None else np.stack(list(map(column, coding.positions)))


def _days(block: Parsed, order: int) -> IntArray:
    assert block.days is not None
    return block.days[0] if len(block.days) == 1 else block.days[order].copy()


def _folds(block: Parsed, codes: dict[Fold, int]) -> IntArray:
    assert block.folds
    table = [codes.get(fold_key(fold), 0) if fold else 0 for fold in block.folds.folds]
    return np.array(table, code_type(len(codes))).take(block.folds.codes)
