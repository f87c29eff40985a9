"""The one place where figures become text. Rounding never makes a figure look like 0, 100% or a bound."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from reportgen.results.rows import Row
from reportgen.stats.metrics import Metric
from reportgen.stats.registry import Display
from reportgen.stats.tasks import TASKS

UNDEFINED = "undefined"
MOST_DECIMALS = 9
# Anything smaller is what floating-point arithmetic leaves of a zero.
RESIDUE = 1e-12
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DECLARED = {id: metric for task in reversed(TASKS.values()) for id, metric in task.metrics.items()}


def declared(metric: str) -> Metric:
    """The declaration of a metric. Those of several tasks share a label and a way of display."""
    return DECLARED[metric]


def is_difference(row: Row) -> bool:
    """Some metrics compare two things by their nature. Any other with `versus` is one minus the other."""
    return row.versus is not None and row.metric != "psi" and declared(row.metric).kind != "comparison"


class _Form(NamedTuple):
    display: Display
    is_signed: bool
    unit: str


def _form(row: Row, table: str) -> _Form:
    """A row does not say whether it is a gap or a ratio between slices: only its table does."""
    metric = declared(row.metric)
    if table == "slice_ratios":
        return _Form("number", False, "")
    is_signed = is_difference(row)
    unit = " points" if is_signed or table == "slice_gaps" else "%"
    return _Form(metric.display, is_signed, unit if metric.display == "percent" else "")


def figure(row: Row, apart_from: Collection[float] = (), table: str = "") -> str:
    """A row's estimate: `96.0%`, `0.931`, or with `versus` a difference, `+1.2 points`."""
    if row.value is None:
        return UNDEFINED
    form = _form(row, table)
    return _digits(row, form, row.value, apart_from) + form.unit


def size(row: Row) -> str:
    """A difference without its sign, for a sentence that says the direction: `1.2 points`."""
    return figure(row).lstrip("+−")


def interval(row: Row, apart_from: Collection[float] = (), table: str = "") -> str:
    """A row's limits, `92.1 to 98.0`, to the decimals of its estimate. Empty if it has none.

    Limits that coincide are those of a figure that is fixed by design, such as the share that a budget flags.
    """
    if row.value is None or (row.lower is None and row.upper is None) or _width(row) <= RESIDUE:
        return ""
    form = _form(row, table)
    lower = "−∞" if row.lower is None else _digits(row, form, row.lower, apart_from)
    return f"{lower} to {'∞' if row.upper is None else _digits(row, form, row.upper, apart_from)}"


def with_interval(row: Row, apart_from: Collection[float] = (), table: str = "") -> str:
    """`96.0% (92.1 to 98.0)`."""
    estimate, limits = figure(row, apart_from, table), interval(row, apart_from, table)
    return f"{estimate} ({limits})" if limits else estimate


def aside(row: Row) -> str:
    """`(96.0%; 92.1 to 98.0)`."""
    return f"({'; '.join(filter(None, (figure(row), interval(row))))})"


def distance(row: Row, mark: float, table: str = "") -> str:
    """How far the estimate lies from a mark, to the estimate's decimals: `8.0 points`."""
    form = _form(row, table)._replace(is_signed=False)
    amount = abs((row.value or 0) - mark)
    return _digits(row, form, amount, ()) + (" points" if form.unit else "")


def value_of(metric: str, value: float | None, signed: bool = False) -> str:
    """Any value in a metric's own form."""
    if value is None:
        return UNDEFINED
    forms: dict[str, Callable[[float], str]] = {
        "percent": percent,
        "number": number,
        "count": count,
        "p_value": p_value,
        "score": score,
    }
    return ("+" if signed and value > 0 else "") + forms[declared(metric).display](value)


def percent(share: float) -> str:
    return _fixed(100 * share, _places(100 * share, 100), (0, 100)) + "%"


def number(value: float) -> str:
    return _fixed(value, _places(value, 1), (0, 1))


def count(value: float) -> str:
    """Cases. Weighted ones may be fractional, which shows only where it matters."""
    if abs(value) >= 100 or abs(value - round(value)) < 1e-9:
        return f"{round(value):,}".replace("-", "−")
    return score(value, 3)


def places_of_counts(lines: Sequence[Sequence[float]]) -> int:
    """The decimals that a table of counts needs for its smallest count, and three digits of each total."""
    fractional = [value for counts in lines for value in counts if abs(value - round(value)) > 1e-9]
    if min(fractional, default=100) >= 100:
        return 0
    least_total = min(filter(None, map(sum, lines)))
    needed = max(1, -math.floor(math.log10(min(fractional))), 2 - math.floor(math.log10(least_total)))
    return min(needed, MOST_DECIMALS)


def apportioned(values: Sequence[float], places: int) -> list[int]:
    """The values in units of their last decimal, rounded so that they add up to their rounded sum."""
    scaled = [value * 10**places for value in values]
    units = [math.floor(value) for value in scaled]
    by_remainder = sorted(range(len(units)), key=lambda at: units[at] - scaled[at])
    for at in by_remainder[: round(sum(scaled)) - sum(units)]:
        units[at] += 1
    return units


def in_places(units: int, places: int) -> str:
    """One of the `apportioned` values, without trailing zeros."""
    text = f"{units / 10**places:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def short_cut(value: float) -> str:
    """A cut as it is if that is short, and otherwise rounded, saying so: it may then give other counts."""
    return exact(value) if len(exact(value)) <= 9 else f"about {score(value)}"


def score(value: float, digits: int = 4) -> str:
    """A cut or any other figure of unknown scale, to significant digits."""
    if value and not 1e-6 <= abs(value) < 1e12:
        return _scientific(value, digits)
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = _fixed(value, places, (0, 1))
    return text.rstrip("0").rstrip(".") if "." in text else text


def stated(value: float, as_percent: bool = False) -> str:
    """A number from the spec, with all the digits that it was given."""
    return score(100 * value, 10) + "%" if as_percent else score(value, 10)


def limit(value: float, metric: str | None = None) -> str:
    """The most that a size may be, rounded up so that it stays true: `0.17`, `12 points`."""
    is_in_points = metric is not None and declared(metric).display == "percent"
    size = abs(100 * value if is_in_points else value)
    unit = 10.0 ** (math.floor(math.log10(size or 1)) - 1)
    text = score(math.ceil(size / unit - 1e-9) * unit, 2)
    if not is_in_points:
        return text
    return f"{text} point" if text == "1" else f"{text} points"


def exact(value: float) -> str:
    """A cut with every digit, so that whoever applies it gets the counts shown."""
    return repr(value).removesuffix(".0").replace("-", "−", value < 0)


def bound(row: Row, value: float, table: str = "") -> str:
    """A check's bound, in the unit of the row that it judges."""
    unit = _form(row, table).unit
    text = stated(100 * value if unit else value)
    return text + (unit.removesuffix("s") if text.lstrip("−") == "1" else unit)


def p_value(value: float) -> str:
    if value < 1e-300:
        return "< 10⁻³⁰⁰"
    if value < 1e-4:
        return _scientific(value, 2)
    return _fixed(value, max(2, 1 - math.floor(math.log10(value))), (0.05, 1))


def p_equals(value: float) -> str:
    text = p_value(value)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def as_caret(value: float | None, is_p_value: bool = False) -> str:
    """Four decimals, or for a p-value four digits, so that the block can be read beside R's."""
    if value is None:
        return "NA"
    if is_p_value:
        return "< 2.2e-16" if value < 2.2e-16 else f"{value:.4g}"
    return _fixed(value, 4, (0, 1))


def day(timestamp: str) -> str:
    """`2 January 2027`, whatever the locale."""
    moment = datetime.fromisoformat(timestamp)
    return f"{moment.day} {MONTHS[moment.month - 1]} {moment.year}"


def period(key: str) -> str:
    """A period's or a run's key as a date: `14 March 2026`, `March 2026`, `week 11 of 2026`, `Q1 2026`."""
    name = key.rpartition("=")[2]
    year, _, rest = name.partition("-")
    # A second run of one day has its number after the date.
    if re.match(r"\d\d-\d\d", rest):
        return day(name[:10]) + name[10:]
    if re.fullmatch(r"W\d+", rest):
        return f"week {int(rest[1:])} of {year}"
    if re.fullmatch(r"Q\d", rest):
        return f"{rest} {year}"
    if rest.isdecimal():
        return f"{MONTHS[int(rest) - 1]} {year}"
    return "the latest period" if name == "latest" else name


def _digits(row: Row, form: _Form, value: float, apart_from: Collection[float]) -> str:
    if form.display not in ("percent", "number"):
        return value_of(row.metric, value, form.is_signed)
    scale = 100 if form.display == "percent" else 1
    lower, estimate, upper = row.lower or 0, row.value or 0, row.upper or 0
    # An estimate that is zero, or near it by chance, says nothing about the digits that matter.
    magnitude = (
        min(max(-lower, upper), 1)
        if lower <= 0 <= upper and abs(estimate) < 1 and lower < upper
        else estimate
    )
    # An estimate may round to 0 or 1 where its interval lies on both sides, unless that is a check's bound.
    round_marks = [mark for mark in (0, 1) if not (value == estimate and lower < mark < upper)]
    marks = [mark * scale for mark in (*round_marks, *apart_from)]
    # A limit that is far larger than the estimate does without the estimate's decimals.
    places = _places(scale * (value if abs(value) > 10 * abs(magnitude) else magnitude), scale)
    # A narrow interval must not read as a point.
    if RESIDUE < _width(row) < math.inf:
        places = max(places, min(math.ceil(-math.log10(_width(row) * scale) - 1e-9), MOST_DECIMALS))
    return _fixed(value * scale, places, marks, form.is_signed)


def _width(row: Row) -> float:
    return math.inf if row.lower is None or row.upper is None else row.upper - row.lower


def _places(value: float, scale: float) -> int:
    """The usual decimals for a percentage or a number, and more to keep two digits of a small one."""
    value = abs(value)
    usual = 1 if scale == 100 else 3 if value < 2 else 2 if value < 10 else 1 if value < 100 else 0
    if value < RESIDUE:
        return usual
    return min(max(usual, 1 - math.floor(math.log10(value) + 1e-9)), MOST_DECIMALS)


def _fixed(value: float, places: int, marks: Collection[float], signed: bool = False) -> str:
    """Round, adding decimals while the result would land on or cross a mark that the value misses."""
    if abs(value) < RESIDUE:
        return f"{0:.{places}f}"
    if abs(value) >= 1e15:
        return _scientific(value, 3)
    rounded = round(value, places)
    for mark in marks:
        while places < 12 and abs(value - mark) > RESIDUE and (rounded - mark) / (value - mark) < 1e-3:
            places += 1
            rounded = round(value, places)
    return f"{value:{'+' if signed and rounded else '-'}z,.{places}f}".replace("-", "−")


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".").replace("-", "−") if "." in mantissa else mantissa
    return f"{mantissa}\u00a0×\u00a010{str(int(exponent)).translate(SUPERSCRIPTS)}"
