"""Which rows a dataset's `where` keeps."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from reportgen.read.values.categories import distinct_texts
from reportgen.spec.names import BLANK, value_key
from reportgen.stats.arrays import BoolArray

# As in 1,0 beside decimal commas. Three zeros may be a thousand.
_ZERO_DECIMALS = re.compile(r"(?<=\d),00?\s*$")


def rows_where(columns: Mapping[str, pa.Array], where: Mapping[str, frozenset[str]]) -> BoolArray | None:
    """The rows that have a wanted value in each of these columns; None if `where` names none of them."""
    kept = None
    for column in filter(columns.__contains__, where):
        coded = distinct_texts(columns[column])
        is_wanted = np.array([_is_wanted(text, where[column]) for text in coded.texts])
        kept = is_wanted[coded.codes] if kept is None else kept & is_wanted[coded.codes]
    return kept


def _is_wanted(text: str, keys: frozenset[str]) -> bool:
    return any((value_key(each) or BLANK) in keys for each in {text, _ZERO_DECIMALS.sub("", text)})
