"""The order in which a reader expects a column's slices."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from reportgen.columns.dates.text import MONTHS, ORDERS, WEEKDAYS, position_among, read_date
from reportgen.spec.names import BLANK, fold, natural_order, value_key

_SAMPLED = 12
_BELOW = r"<|≤|under|below|less than|up to"
_RANGE = re.compile(
    rf"(?P<below>{_BELOW})?(?P<above>>|≥|over|above|more than)?[= ]*(?P<bracket>[\[(])?[$€£]?"
    r"(?P<edge>[+-]?(?:inf|(?(bracket)\d+|(?:\d{1,3}(?:,\d{3})+|\d+))(?:\.\d+)?(?:e[+-]?\d+)?))"
    r"(?P<scale>[km]\b)?(?P<rest>$|[ ,%+–—-].*)"
)


def in_natural_order(names: Sequence[str], own_orders: Sequence[Sequence[str]] = ()) -> list[str]:
    """`own_orders` are the bands, or a categorical's values. Odd values come late, and a blank last."""
    filled = sorted((name for name in names if name != BLANK), key=natural_order)
    return _ranked(filled, own_orders) + [BLANK] * (BLANK in names)


def _ranked(names: list[str], own_orders: Sequence[Sequence[str]]) -> list[str]:
    for order in filter(None, own_orders):
        places = {value_key(name): place for place, name in enumerate(order)}
        if all(value_key(name) in places for name in names):
            return sorted(names, key=lambda name: places[value_key(name)])
    if all(map(str.isdecimal, names)):
        return names
    ranks: dict[str, Any] = {}
    sample = list(map(fold, names[:: len(names) // _SAMPLED + 1]))
    for rank_of in _scales():
        if len(ranks) == len(names) or all(rank_of(name) is None for name in sample):
            continue
        ranked = {name: rank for name in names if (rank := rank_of(fold(name))) is not None}
        ranks = max(ranks, ranked, key=len)
    if 2 * len(ranks) <= len(names):
        return names
    return sorted(ranks, key=ranks.__getitem__) + [name for name in names if name not in ranks]


def _scales() -> Iterator[Callable[[str], Any]]:
    """Each gives a value's rank, or None for one of another kind. The first that ranks the most wins."""
    for names in (MONTHS, WEEKDAYS):
        yield partial(_named, names)
    for order in ORDERS:
        yield partial(_date, order)
    yield _lower_edge


def _named(names: list[str], text: str) -> int | None:
    return position_among(text.removesuffix("."), names)


def _date(order: str, text: str) -> Any:
    # 1.2.10 is more likely a version, and 2000-5 or 1000 a range or an amount.
    is_date_like = re.search(r"\d{4}\D+\d+\D+\d|\d\D+\d+\D+\d{4}|/|[a-z]{3}", text)
    return read_date(text).get(order) if is_date_like else None


def _lower_edge(text: str) -> tuple[float, int] | None:
    """For numbers, and ranges such as <25, 25-34, (25, 45], $10k to $50k and 65+."""
    if not (match := _RANGE.fullmatch(text.replace("−", "-"))):
        return None
    edge = float(match["edge"].replace(",", "")) * {"k": 1e3, "m": 1e6}.get(match["scale"], 1)
    return edge, -1 if match["below"] else 1 if match["above"] else 0
