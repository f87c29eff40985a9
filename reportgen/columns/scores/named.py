"""Scores that name their classes: an object by class, or a list of objects with a class and a score."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.columns.block_rows import BlockRows
from reportgen.read.arrow import decoded, from_numpy, from_texts, in_one_piece, is_null, is_text, to_numpy
from reportgen.read.cells import MISSING_MARKERS, as_text
from reportgen.read.values.categories import Coded, distinct_texts
from reportgen.read.values.numbers import to_numbers
from reportgen.spec.names import listed, quoted, tidy, value_key
from reportgen.spec.outputs import ClassNames
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray

_OBJECT = re.compile(r"""\s*\[?\s*\{\s*(['"]|[^{}:,]+:)""")
_SPARK_FIELDS = {"size", "indices", "values"}
_MEND = 'Write it like {"ham": 0.1, "spam": 0.9}, or [{"label": "ham", "score": 0.1}, ...].'


class NamedScores(NamedTuple):
    """Each score with its row and its class, and the rows that hold something else."""

    rows: IntArray
    classes: Coded
    scores: FloatArray
    unread: BoolArray


def as_named_scores(values: pa.Array, class_names: ClassNames) -> NamedScores | None:
    """None if the column's cells do not name classes."""
    values = decoded(values)
    unread = np.zeros(len(values), bool)
    parts = _from_texts(values, unread) if is_text(values) else _from_arrow(values)
    if parts is None:
        return None
    rows, classes, scores = parts
    numbers, faults = to_numbers(scores, "", "point", "point")
    unread[rows[[fault.row for fault in faults]]] = True
    coded = distinct_texts(classes)
    names = [tidy(class_names.of_value(text)) if text else "" for text in coded.texts]
    return NamedScores(rows, Coded(coded.codes, names), numbers, unread)


def read_named_scores(rows: BlockRows, column: str, named: NamedScores, order: Sequence[str]) -> FloatArray:
    """(classes, rows), with NaN in the rows that have no scores. A faulty row's are zeros."""

    def rows_with(items: BoolArray) -> BoolArray:
        return np.bincount(named.rows[items], minlength=len(rows)) > 0

    places = {value_key(name): place for place, name in enumerate(order)}
    positions = np.array([places.get(value_key(text), -1) for text in named.classes.texts])
    positions = positions[named.classes.codes]
    has_score = ~np.isnan(named.scores)
    has_stranger, is_known = rows_with(has_score & (positions < 0)), has_score & (positions >= 0)
    cells = positions[is_known] * len(rows) + named.rows[is_known]
    times = np.bincount(cells, minlength=len(order) * len(rows)).reshape(len(order), len(rows))
    is_blank = ~(rows_with(has_score) | named.unread)

    rows.refuse(column, named.unread, "does not give each class one number", _MEND)
    mend = "Correct it, or add the class to the model's `order`."
    rows.refuse(column, has_stranger, f"has a class other than {listed(order)}", mend)
    rows.refuse(column, times.max(axis=0) > 1, "has two scores for one class", "Keep one.")
    is_short = (times == 0).any(axis=0) & ~(is_blank | named.unread | has_stranger)
    if is_short.any():
        lacking = order[int(times[:, is_short.argmax()].argmin())]
        mend = "Have the model give every class's score, and not only those of its best."
        rows.refuse(column, is_short, f"has no score for {quoted(lacking)}", mend)
    scores = np.zeros(times.shape, named.scores.dtype)
    scores.flat[cells] = named.scores[is_known]
    scores[:, is_blank] = np.nan
    return scores


_Parts = tuple[IntArray, pa.Array, pa.Array]
"""The rows, classes and scores of all the items."""


def _from_arrow(values: pa.Array) -> _Parts | None:
    kind = values.type
    if pa.types.is_struct(kind) and not {field.name for field in kind} >= _SPARK_FIELDS:
        return _from_struct(values)
    if pa.types.is_map(kind):
        values = values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    if not (hasattr(values, "value_lengths") and pa.types.is_struct(values.type.value_type)):
        return None
    rows = np.repeat(np.arange(len(values)), to_numpy(values.value_lengths()))
    fields = values.flatten().flatten()
    # Arrow's JSON takes classes such as 2026-03-14 for times, which would respell them.
    if len(fields) != 2 or any(pa.types.is_timestamp(own.type) for own in fields):
        return None
    # The score is the more fractional of the two, since classes may be whole numbers.
    classes, scores = sorted(fields, key=lambda own: _numeracy(own.type))
    return (rows, classes, scores) if _numeracy(scores.type) > _numeracy(classes.type) else None


def _numeracy(kind: pa.DataType) -> int:
    return 2 if pa.types.is_floating(kind) or pa.types.is_decimal(kind) else int(pa.types.is_integer(kind))


def _from_struct(values: pa.Array) -> _Parts | None:
    fields = values.flatten()
    if not fields or any(pa.types.is_nested(own.type) or is_text(own) for own in fields):
        return None
    kind = fields[0].type if len({own.type for own in fields}) == 1 else pa.float64()
    scores = pa.concat_arrays([own.cast(kind, safe=False) for own in fields])
    names = from_texts([field.name for field in values.type])
    classes = pa.DictionaryArray.from_arrays(
        from_numpy(np.repeat(np.arange(len(fields)), len(values))), names
    )
    return np.tile(np.arange(len(values)), len(fields)), classes, scores


def _from_texts(values: pa.Array, unread: BoolArray) -> _Parts | None:
    """Marks in `unread` the cells that are no such scores."""
    first = values.take(from_numpy(np.flatnonzero(~is_null(values))[:100])).to_pylist()
    if not any(_OBJECT.match(text) and '"values"' not in text for text in first):
        return None
    if (parts := _from_json(values)) is not None:
        return parts
    rows, classes, scores = [], [], []
    for row, text in enumerate(values.to_pylist()):
        if text is None or text.strip().lower() in MISSING_MARKERS:
            continue
        try:
            pairs = list(_pairs_in(_parsed(text)))
        except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
            unread[row] = True
            continue
        rows += [row] * len(pairs)
        classes += [as_text(name) for name, _ in pairs]
        scores += [score for _, score in pairs]
    return np.array(rows, np.int64), from_texts(classes), from_numpy(np.array(scores, np.float64))


def _from_json(texts: pa.Array) -> _Parts | None:
    """A short cut for cells that are all JSON of one shape, which Arrow parses many times faster."""
    import pyarrow.json

    lines = "".join(f'{{"cell":{text or "null"}}}\n' for text in texts.to_pylist()).encode(errors="replace")
    options = pyarrow.json.ReadOptions(use_threads=False, block_size=min(len(lines) + 1, 2**30))
    with contextlib.suppress(pa.ArrowException):
        cells = in_one_piece(pyarrow.json.read_json(pa.py_buffer(lines), options).column("cell"))
        return _from_arrow(cells) if len(cells) == len(texts) else None
    return None


def _parsed(text: str) -> Any:
    """JSON, or else what Python prints."""
    with contextlib.suppress(ValueError):
        return json.loads(text)
    return ast.literal_eval(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text.strip()))


def _pairs_in(cell: Any) -> Iterator[tuple[Any, float]]:
    if isinstance(cell, dict):
        yield from ((name, np.nan if score is None else float(score)) for name, score in cell.items())
        return
    for item in cell:
        name, score = sorted(dict(item).values(), key=_cell_numeracy)
        if _cell_numeracy(name) == _cell_numeracy(score):
            raise ValueError(item)
        yield name, float(score)


def _cell_numeracy(cell: Any) -> int:
    return 2 if isinstance(cell, float) else int(type(cell) is int)
