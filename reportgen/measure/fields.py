"""What each step of measuring returns: some fields of `Results`, which is made once from them all."""

from collections.abc import Iterable
from typing import Any

from reportgen.results import Results

Fields = dict[str, Any]
"""By the name of a field of `Results`. Several steps may each give part of a list."""


def joined(parts: Iterable[Fields]) -> Fields:
    fields: Fields = {}
    for part in parts:
        for name, value in part.items():
            assert name in Results.model_fields, name
            if isinstance(value, list):
                fields.setdefault(name, []).extend(value)
            else:
                fields[name] = value
    return fields
