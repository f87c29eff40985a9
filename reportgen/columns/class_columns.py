"""Columns of labels and of predicted classes."""

import re
from collections.abc import Collection

import numpy as np

from reportgen.columns.block_rows import BlockRows
from reportgen.columns.roles import Roles
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.values.categories import Coded
from reportgen.spec.names import BLANK, value_key
from reportgen.stats.arrays import BoolArray

NO_CLASS = ""
"""The text of a label that is pending, of an abstention, and of a missing value."""


def name_classes(
    rows: BlockRows, coded: Coded, roles: Roles, set_aside: Collection[str]
) -> tuple[Coded, BoolArray, BoolArray]:
    """The classes under their `class_names`, the rows whose key is in `set_aside`, and the empty ones."""
    names, is_set_aside, is_missing = [], [], []
    for written in coded.texts:
        text = _without_zero_decimals(written, roles) if rows.decimal == "comma" else written
        name = roles.class_names.of_value(text)
        key = value_key(name)
        is_set_aside.append((key or BLANK) in set_aside or value_key(text) in set_aside)
        is_marker = key in MISSING_MARKERS and key not in roles.named_classes and name == text
        is_missing.append(is_marker and not is_set_aside[-1])
        names.append(NO_CLASS if is_marker or is_set_aside[-1] else name)
    return Coded(coded.codes, names), _rows_with(coded, is_set_aside), _rows_with(coded, is_missing)


def _without_zero_decimals(text: str, roles: Roles) -> str:
    """Beside decimal commas, the class 1.0 is written 1,0."""
    whole = re.fullmatch(r"([+-]?\d+),0+", text.strip())
    return whole[1] if whole and value_key(text) not in roles.named_classes else text


def _rows_with(coded: Coded, is_chosen: list[bool]) -> BoolArray:
    return np.isin(coded.codes, np.flatnonzero(is_chosen).astype(coded.codes.dtype))
