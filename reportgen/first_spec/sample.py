"""A sample of a file's rows, drawn from all of it, since files are often sorted by class, split or date."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.columns.scores.lists import as_lists
from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import Column
from reportgen.first_spec.tables import Table, find_tables
from reportgen.problems import InputError
from reportgen.read.arrow import from_texts, only
from reportgen.read.cells import MISSING_MARKERS, as_text, python_cells
from reportgen.read.origins.choice import path_origin
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Block, DecimalMark, Request
from reportgen.read.values.categories import few_texts
from reportgen.read.values.numbers import to_numbers
from reportgen.spec import limits
from reportgen.spec.document import whole_text
from reportgen.spec.fields import is_url
from reportgen.spec.names import fold, tidy, value_key
from reportgen.stats.arrays import FloatArray
from reportgen.workers import Workers

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 30_000, 2_000, 1_000_000


@dataclass(frozen=True)
class Sample:
    name: str
    # The keys with which a dataset reads these rows.
    source: dict[str, Any]
    columns: list[Column]
    # About what share of the rows it holds.
    share: float = 1


def read_samples(written: str, spec_folder: Path) -> list[Sample]:
    """One for each table in the file, as a workbook or a JSON document may have several."""
    tables = find_tables(path_origin(Path(), written, Request(), Workers()))
    return [_sample(written, {"path": _path_from(spec_folder, written)}, table) for table in tables]


def _sample(written: str, source: dict[str, Any], table: Table) -> Sample:
    keys = {"sheet": table.sheet, "rows": table.rows, "columns": table.invented}
    source |= {key: value for key, value in keys.items() if value}
    request = Request(given_header=tuple(table.invented), sheet=table.sheet, rows=table.rows)
    header = table.header or table.invented or _opened(written, request).read_header()
    # Columns with one name must agree to be read, and those that do not could not be told apart.
    uses = Counter(map(fold, header))
    names = [name.strip() for name in header if fold(name) and uses[fold(name)] == 1]
    origin = _opened(written, replace(request, identifiers=tuple(names)))
    wanted = min(max(_MOST_CELLS // max(len(names), 1), _FEWEST_ROWS), _MOST_ROWS)
    share = min(wanted / max(origin.rows, 1), 1)
    blocks = list(_thinned((block for part in origin.partitions() for block in part.blocks()), share))
    return Sample(origin.name, source, [_column(name, blocks) for name in names if blocks], share)


def _opened(written: str, request: Request) -> Origin:
    origin = path_origin(Path(), written, request, Workers())
    origin.open()
    if origin.problems:
        raise InputError(origin.problems)
    return origin


def _path_from(folder: Path, written: str) -> str:
    if is_url(written):
        return written
    path = Path(written).expanduser() if written.startswith("~/") else Path(written)
    return whole_text(Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix())


def _thinned(blocks: Iterable[Block], share: float) -> Iterator[Block]:
    """Rows at random, and one for each value of a column that has few, so that no rare class is lost."""
    # No common seed, or the sample would follow the labels of data that was simulated with the same one.
    generator = np.random.default_rng(list(b"first spec"))
    for block in filter(len, blocks):
        kept = generator.random(len(block)) < share
        for values in block.columns.values():
            is_few = share < 1 and few_texts(values.slice(0, 5000), limits.CLASSES)
            if coded := is_few and few_texts(values, limits.CLASSES):
                codes, firsts = np.unique(coded.codes, return_index=True)
                kept[firsts[~np.isin(codes, coded.codes[kept])]] = True
        yield replace(block, columns={name: only(values, kept) for name, values in block.columns.items()})


def _column(name: str, blocks: list[Block]) -> Column:
    parts = [block.columns[name] for block in blocks]
    texts = [as_text(cell) for part in parts for cell in python_cells(part)]
    is_named_for_labels = not (words.TRUTH | words.LABEL | words.TAGS).isdisjoint(words.words_of(name))
    has_brackets = any(sign in text for text in texts[:100] for sign in "[({")
    if has_brackets and not is_named_for_labels and (lists := _lists(parts)) is not None:
        return Column(name, np.where(np.isnan(lists).any(axis=1), "", "[…]").astype(object), lists=lists)
    column = Column(name, np.array(texts, object), _numbers(texts, blocks[0].decimal))
    if column.numbers is not None and (column.is_fractional or len(column.texts) > 2 * limits.CLASSES):
        return replace(column, cells=np.where(np.isnan(column.numbers), "", column.cells))
    return _with_spellings_merged(column)


def _with_spellings_merged(column: Column) -> Column:
    """Each value in its commonest spelling, and markers such as NA as blanks."""
    # Beside Mild alone, None is a class.
    markers = MISSING_MARKERS - {"none"} if len(column.keys - MISSING_MARKERS) == 1 else MISSING_MARKERS
    by_key, by_text = dict.fromkeys(markers, ""), {"": ""}
    for text, _ in column.counts.most_common():
        shown = tidy(text if column.numbers is None else text.removesuffix(",0"))
        by_text[text] = by_key.setdefault(value_key(shown), shown)
    return replace(column, cells=np.array([by_text[cell] for cell in column.cells], object))


def _numbers(texts: list[str], decimal: DecimalMark | None) -> FloatArray | None:
    """None unless most values are numbers. The first few come first, as text is slow to fail."""
    for some in (texts[:200], texts):
        numbers, faults = to_numbers(from_texts(some), "", None, decimal or "point")
        if sum(fault.count for fault in faults) > np.count_nonzero(~np.isnan(numbers)) / 2:
            return None
    return None if np.isnan(numbers).all() else numbers


def _lists(parts: list[pa.Array]) -> FloatArray | None:
    """(row, item), if every row that has a value has a list of equally many numbers."""
    cells = []
    for lists, missing in map(as_lists, parts):
        if lists is None:
            return None
        cells += [None if is_missing else c for c, is_missing in zip(lists.to_pylist(), missing, strict=True)]
    width = len(next(filter(None, cells), ()))
    with contextlib.suppress(TypeError, ValueError):
        return np.array([cell or [np.nan] * width for cell in cells], float).reshape(len(cells), width or -1)
    return None
