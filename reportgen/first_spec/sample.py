"""A sample of a file's rows, drawn from all of it, since files are often sorted by class, split or date."""

import contextlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.columns.labels.lists import split_labels
from reportgen.columns.scores.lists import as_lists
from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.headings import Headings, find_headings
from reportgen.problems import InputError
from reportgen.read.arrow import from_numpy, from_texts, is_text, to_numpy
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.origins.choice import path_origin
from reportgen.read.origins.file_origin import FileOrigin
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Block, DecimalMark, Request
from reportgen.read.values.categories import count_and_first, distinct_texts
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
    columns: list[SampledColumn]
    # About what share of the rows it holds.
    share: float = 1


def read_sample(written: str, spec_folder: Path) -> Sample:
    origin = path_origin(Path(), written, Request(), Workers())
    headings = _headings(origin)
    request = Request(given_header=tuple(headings.names) * headings.are_invented, sheet=headings.sheet)
    source: dict[str, Any] = {"path": _path_from(spec_folder, written)}
    source |= {"sheet": headings.sheet} if headings.sheet else {}
    source |= {"columns": headings.names} if headings.are_invented else {}
    # Columns with one name must agree to be read, and those that do not could not be told apart.
    uses = Counter(map(fold, headings.names))
    names = [name.strip() for name in headings.names if fold(name) and uses[fold(name)] == 1]
    if not names:
        return Sample(origin.name, source, [])

    origin = _opened(path_origin(Path(), written, replace(request, identifiers=tuple(names)), Workers()))
    wanted = min(max(_MOST_CELLS // len(names), _FEWEST_ROWS), _MOST_ROWS)
    share = min(wanted / max(origin.rows, 1), 1)
    blocks = list(_thinned((block for part in origin.partitions() for block in part.blocks()), share))
    columns = [_column(name, blocks) for name in names] if blocks else []
    return Sample(origin.name, source, columns, share)


def _headings(origin: Origin) -> Headings:
    if isinstance(origin, FileOrigin):
        file = max(origin.files, key=lambda file: file.stamp.size)
        if headings := find_headings(file):
            known = set(map(fold, headings.names))
            folders = [
                name for name in file.constants if fold(name) not in known and not headings.are_invented
            ]
            return headings._replace(names=[*headings.names, *folders])
    return Headings(list(_opened(origin).read_header()))


def _opened(origin: Origin) -> Origin:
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
    many_valued: set[str] = set()
    seen: dict[str, set[str]] = {}
    for block in filter(len, blocks):
        if share == 1:
            yield block
            continue
        kept = generator.random(len(block)) < share
        for name, values in block.columns.items():
            is_few = name not in many_valued and distinct_texts(values.slice(0, 5000), limits.CLASSES)
            if not (coded := is_few and distinct_texts(values, limits.CLASSES)):
                many_valued.add(name)
                continue
            for text, (count, first) in zip(
                coded.texts, count_and_first(coded.codes, len(coded.texts)), strict=True
            ):
                if count and text not in seen.setdefault(name, set()):
                    seen[name].add(text)
                    kept[first] = True
        rows = from_numpy(np.flatnonzero(kept))
        if len(rows):
            yield replace(block, columns={name: values.take(rows) for name, values in block.columns.items()})


def _column(name: str, blocks: list[Block]) -> SampledColumn:
    parts = [block.columns[name] for block in blocks]
    is_named_for_labels = not (words.TRUTH | words.LABEL | words.TAGS).isdisjoint(words.words_of(name))
    if not is_named_for_labels and (lists := _lists(parts)) is not None:
        return SampledColumn(name, np.where(np.isnan(lists).any(axis=1), -1, 0), ["[…]"], lists=lists)
    places: dict[str, int] = {}
    pieces = []
    for part in parts:
        coded = distinct_texts(_lists_as_text(part))
        assert coded
        pieces.append(np.array([places.setdefault(text, len(places)) for text in coded.texts])[coded.codes])
    codes, texts = np.concatenate(pieces), list(places)
    if any(text.startswith("[") and text.endswith("]") and "{" not in text for text in texts[:100]):
        label_lists = {text: split_labels(text) for text in texts}
        return SampledColumn(name, codes, texts, label_lists=label_lists).take(np.ones(len(codes), bool))
    numbers = _numbers(parts, blocks[0].decimal)
    if len(texts) > 2 * limits.CLASSES:
        is_missing = codes == places[""] if numbers is None else np.isnan(numbers)
        column = SampledColumn(name, np.where(is_missing, -1, codes), texts, numbers)
    else:
        column = _with_spellings_merged(SampledColumn(name, codes, texts, numbers))
    return column.take(np.ones(len(codes), bool))


def _lists_as_text(values: pa.Array) -> pa.Array:
    if not hasattr(values, "value_lengths"):
        return values
    return from_texts(
        [json.dumps(cell, default=str) if cell is not None else "" for cell in values.to_pylist()]
    )


def _with_spellings_merged(column: SampledColumn) -> SampledColumn:
    """Each value in its commonest spelling, and markers such as NA as missing."""
    texts = list(map(tidy, column.texts))
    if column.numbers is not None and not column.is_fractional:
        texts = [text.removesuffix(",0") for text in texts]
        texts = [_whole(text) if "e" in text.lower() and text[-1].isdigit() else text for text in texts]
    keys = list(map(value_key, texts))
    # Beside Mild alone, None is a class.
    markers = MISSING_MARKERS - {"none"} if len(set(keys) - MISSING_MARKERS) == 1 else MISSING_MARKERS
    commonest: dict[str, int] = {}
    for code in np.argsort(-column.counts, kind="stable"):
        commonest.setdefault(keys[code], code)
    merged = np.array([-1 if key in markers else commonest[key] for key in keys])
    return SampledColumn(column.name, merged[column.codes], texts, column.numbers)


def _whole(text: str) -> str:
    """numpy.savetxt writes the class 1 as 1.000e+00."""
    with contextlib.suppress(ValueError, OverflowError):
        return str(int(float(text)))
    return text


def _numbers(parts: list[pa.Array], decimal: DecimalMark | None) -> FloatArray | None:
    """None unless most values are numbers."""

    def read(values: pa.Array) -> tuple[FloatArray, int]:
        if is_text(values):
            with contextlib.suppress(pa.ArrowInvalid):
                values = values.cast(pa.float64())
        numbers, faults = to_numbers(values, "", None, decimal or "point")
        return numbers, sum(fault.count for fault in faults)

    # A short look first, as text is slow to fail.
    for pieces in ([parts[0].slice(0, 200)], parts):
        arrays, faults = zip(*map(read, pieces), strict=True)
        numbers = np.concatenate(arrays).astype(float)
        if sum(faults) > np.count_nonzero(~np.isnan(numbers)) / 2:
            return None
    return None if np.isnan(numbers).all() else numbers


def _lists(parts: list[pa.Array]) -> FloatArray | None:
    """(row, item), if every row that has a value has a list of equally many numbers."""
    first = parts[0].drop_null().slice(0, 1)
    cell = first[0].as_py() if len(first) else ""
    if not (isinstance(cell, list | dict) or any(sign in str(cell) for sign in "[({")):
        return None
    arrays = []
    for part in parts:
        lists, missing = as_lists(part)
        if lists is None:
            return None
        filled = lists.take(from_numpy(np.flatnonzero(~missing)))
        lengths = set(to_numpy(filled.value_lengths()).tolist())
        numbers, faults = to_numbers(filled.flatten(), "", "point", "point")
        if faults or len(lengths) != 1 or not 0 < max(lengths) <= limits.CLASSES:
            return None
        arrays.append(np.full((len(part), max(lengths)), np.nan))
        arrays[-1][~missing] = numbers.reshape(len(filled), -1)
    return np.concatenate(arrays) if len({array.shape[1] for array in arrays}) == 1 else None
