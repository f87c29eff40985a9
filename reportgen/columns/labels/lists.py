"""A column with a list of labels in each row: Arrow's lists, or lists written as text."""

import ast
import contextlib
import json
import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import is_list, is_null, to_numpy
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.values.categories import Coded, distinct_texts
from reportgen.spec.names import tidy, value_key
from reportgen.stats.arrays import BoolArray, IntArray

_BRACKETS = re.compile(r"(?s)(?:c|set)?[\[({](.*)[\])}]")
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'(?![^,;|\s])|"(?:[^"\\]|\\.)*"|[^,;|\s][^,;|]*""")
_NUMBERS = re.compile(r"[\d.\s]+|(?i:(?:true|false|\s)+)")


class LabelLists(NamedTuple):
    """Every row's labels one after another, how many each row has, and the rows that have no list."""

    items: Coded
    lengths: IntArray
    is_missing: BoolArray


def as_label_lists(values: pa.Array, classes: Collection[str] = (), blank: str = "") -> LabelLists:
    """A cell whose key is in `classes` is one label, whatever it holds. A blank cell means `blank`."""
    if is_list(values):
        items = distinct_texts(values.flatten())
        return LabelLists(items, to_numpy(values.value_lengths()), is_null(values) & (not blank))
    cells = distinct_texts(values)
    texts = [tidy(text) or blank for text in cells.texts]
    is_missing = [value_key(text) in MISSING_MARKERS and value_key(text) not in classes for text in texts]
    lists = [
        [] if missing else split_labels(text, classes)
        for text, missing in zip(texts, is_missing, strict=True)
    ]
    codes: dict[str, int] = {}
    flat = np.array([codes.setdefault(item, len(codes)) for own in lists for item in own], np.int64)
    sizes = np.array(list(map(len, lists)))
    lengths, starts = sizes[cells.codes], (np.cumsum(sizes) - sizes)[cells.codes]
    items = Coded(flat[np.repeat(starts, lengths) + places_in_lists(lengths)], [*codes, ""])
    return LabelLists(items, lengths, np.array(is_missing)[cells.codes])


def places_in_lists(lengths: IntArray) -> IntArray:
    """For all the lists' items in turn, each one's position in its own list."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def split_labels(text: str, classes: Collection[str] = ()) -> list[str]:
    """The labels in ['a', 'b'], ["a","b"], ['a' 'b'], {a,b}, c("a", "b"), a|b, a;b or a, b."""
    if value_key(text) in classes:
        return [text]
    text = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text)
    if inside := _BRACKETS.fullmatch(text):
        text = inside[1]
        # NumPy prints numbers with only spaces between them.
        if _NUMBERS.fullmatch(text):
            return [item.removesuffix(".") for item in text.split()]
    return list(map(_unquoted, _ITEM.findall(text)))


@lru_cache(maxsize=4096)
def _unquoted(item: str) -> str:
    if len(item) < 2 or item[0] != item[-1] or item[0] not in "'\"":
        return item.strip()
    if "\\" in item:
        with contextlib.suppress(ValueError, SyntaxError):
            return str(json.loads(item) if item[0] == '"' else ast.literal_eval(item))
    return item[1:-1]
