"""Which rows a dataset's `where` keeps."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from reportgen.read.values.categories import distinct_texts
from reportgen.spec.names import BLANK, value_key
from reportgen.stats.arrays import BoolArray


def rows_where(columns: Mapping[str, pa.Array], where: Mapping[str, frozenset[str]]) -> BoolArray | None:
    """The rows that have a wanted value in each of these columns; None if `where` names none of them."""
    kept = None
    for column in filter(columns.__contains__, where):
        coded = distinct_texts(columns[column])
        is_wanted = np.array([(value_key(text) or BLANK) in where[column] for text in coded.texts])
        kept = is_wanted[coded.codes] if kept is None else kept & is_wanted[coded.codes]
    return kept
