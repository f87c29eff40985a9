"""Columns of scores and weights, however they were typed."""

import contextlib
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import decoded, from_numpy, from_texts, is_null, matching, only, to_numpy
from reportgen.read.cells import MISSING_MARKERS, as_text
from reportgen.read.partitions import REPEATED_HEADER, DecimalMark, Fault, first_and_count
from reportgen.read.values.categories import as_texts
from reportgen.spec.names import fold, quoted
from reportgen.stats.arrays import BoolArray, FloatArray

_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
NO_NUMBER = sorted(MISSING_MARKERS | {"-", "–", "—"})
_WHOLE = r"^[+-]?\d+([eE][+-]?\d+|%)?$"
_TIDYING = (
    (r"^\x{2212}", "-"),
    (r"^(-?)[$€£¥]\pZ*|\pZ*[$€£¥]$", r"\1"),
    (r"^\(([\d.,]+%?)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"\pZ+%$", "%"),
    (r"^([+-]?\d{1,3})[\pZ'’](\d{3})(?:[\pZ'’](\d{3}))?(?:[\pZ'’](\d{3}))?([.,]\d+)?$", r"\1\2\3\4\5"),
)


def _grouped(mark: DecimalMark) -> str:
    """Matches numbers whose thousands separators show the decimal mark: 1,234.5 and 1,234,567."""
    point, group = map(re.escape, _MARKS[mark])
    return rf"^[+-]?[1-9]\d{{0,2}}(({group}\d{{3}})+{point}\d+|({group}\d{{3}}){{2,}})%?$"


def _clear(mark: DecimalMark) -> str:
    """Matches numbers that can only be read with this decimal mark."""
    point = re.escape(_MARKS[mark][0])
    plain = rf"\d+{point}|\d*{point}(\d\d?|\d{{4,}})|(0\d*|\d{{4,}})?{point}\d{{3}}"
    return rf"^[+-]?(({plain})%?|(\d+{point}\d*|{point}\d+)[eE][+-]?\d+)$|{_grouped(mark)}"


def _open(mark: DecimalMark) -> str:
    """Matches 1.234, where the mark could as well separate thousands."""
    return rf"^[+-]?[1-9]\d{{0,2}}{re.escape(_MARKS[mark][0])}\d{{3}}%?$"


def decimal_mark_in(cells: Iterable[str]) -> DecimalMark | None:
    """The decimal mark, if these cells show one and not the other."""
    lines = "\n".join(cell.strip("%\xa0 ") for cell in cells)
    shown = [mark for mark in _MARKS if re.search(_clear(mark), lines, re.MULTILINE)]
    return shown[0] if len(shown) == 1 else None


def widen(values: FloatArray) -> FloatArray:
    """To float64 by way of the shortest decimal, so that a float32 0.3 is still not above 0.3."""
    if values.dtype == np.float16:
        distinct, codes = np.unique(values, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[codes]
    if values.dtype == np.float32:
        return to_numpy(from_numpy(values).cast(pa.string()).cast(pa.float64()))
    return values


def to_numbers(
    values: pa.Array, column: str, stated: DecimalMark | None, suggested: DecimalMark | None
) -> tuple[FloatArray, list[Fault]]:
    """Floats with NaN where a value is missing, and the faults. A faulty cell becomes 0."""
    values = decoded(values)
    kind = values.type
    if pa.types.is_floating(kind):
        numbers = to_numpy(values, np.nan)
        return widen(numbers) if kind == pa.float16() else numbers, []
    if pa.types.is_decimal(kind):
        return to_numpy(values.cast(pa.string()).cast(pa.float64()), np.nan), []
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind):
        return to_numpy(values.cast(pa.float64(), safe=False), np.nan), []
    if pa.types.is_nested(kind) and values.null_count < len(values):
        row, count = first_and_count(~is_null(values))
        explanation = _explain("not a number", column, as_text(values[row].as_py()))
        return np.zeros(len(values)), [Fault("not a number", column, row, count, *explanation)]
    values = as_texts(values)
    if (stated or suggested) == "point" and (plain := _read_plain(values)) is not None:
        return plain, []
    encoded = values.dictionary_encode(null_encoding="encode")
    numbers, faulty = _read_texts(encoded.dictionary, stated, suggested)
    codes = to_numpy(encoded.indices)
    faults = []
    for reason, is_faulty in faulty.items():
        if is_faulty.any():
            row, count = first_and_count(is_faulty[codes])
            faults.append(Fault(reason, column, row, count, *_explain(reason, column, values[row].as_py())))
    return numbers[codes], faults


def _read_plain(texts: pa.Array) -> FloatArray | None:
    """A short cut for numbers as programs write them."""
    import pyarrow.compute as pc

    is_blank = pc.is_in(texts, from_texts(["", "NA", "null", "None", "?"]))
    filled = pc.if_else(is_blank, pa.NA, texts) if is_blank.true_count else texts
    with contextlib.suppress(pa.ArrowInvalid):
        # Arrow is slow to fail on a whole column.
        filled.slice(0, 200).cast(pa.float64())
        return to_numpy(filled.cast(pa.float64()), np.nan)
    return None


def _to_floats(texts: pa.Array, mark: DecimalMark) -> FloatArray:
    import pyarrow.compute as pc

    point, group = _MARKS[mark]
    # Dividing by 100 afterwards would put 7% a hair above 0.07.
    for old, new in ((group, ""), (point, "."), ("%", "e-2")):
        texts = pc.replace_substring(texts, old, new)
    return to_numpy(texts.cast(pa.float64()))


def _read_texts(
    texts: pa.Array, stated: DecimalMark | None, suggested: DecimalMark | None
) -> tuple[FloatArray, dict[str, BoolArray]]:
    """The numbers, and by reason the texts that are refused."""
    import pyarrow.compute as pc

    texts = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    if matching(texts, r"[０-９]").any():
        # Only full-width characters: the same step would make 102 of 10².
        is_wide = pc.match_substring_regex(texts, r"^[％-９.,%+-]+$")
        texts = pc.if_else(is_wide, pc.utf8_normalize(texts, "NFKC"), texts)
    if matching(texts, r"[^\d.,%e+-]|-$").any():
        for pattern, replacement in _TIDYING:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    missing = to_numpy(pc.or_(pc.is_in(texts, from_texts(NO_NUMBER)), texts.is_null()))
    point, comma, open_point, open_comma = (
        matching(texts, form(mark)) for form in (_clear, _open) for mark in _MARKS
    )

    # 1,234 is read only as the rest of the column, or the spec, says that it must be.
    shown: set[str | None] = {mark for mark, rows in zip(_MARKS, (point, comma), strict=True) if rows.any()}
    shown = shown or {suggested}
    decided = stated or next((m for m in _MARKS if shown == {m} and matching(texts, _grouped(m)).any()), None)
    if decided == "point":
        point = point | open_point | open_comma
    elif decided == "comma":
        comma = comma | open_point | open_comma
    elif shown == {"point"}:
        point = point | open_point
    elif shown == {"comma"}:
        comma = comma | open_comma
    point = point | matching(texts, rf"{_WHOLE}|^[+-]?inf(inity)?$")

    numbers = np.where(missing, np.nan, 0.0)
    for rows, mark in zip((point, comma), _MARKS, strict=True):
        numbers[rows] = _to_floats(only(texts, rows), mark)
    unread = ~(point | comma | missing)
    is_open = unread & (open_point | open_comma)
    percent = matching(texts, "%$") & ~unread
    bare = ~percent & (np.abs(numbers) > 1) & percent.any()
    return numbers, {"ambiguous": is_open, "not a number": unread & ~is_open, "bare": bare}


def _explain(reason: str, column: str, text: str) -> tuple[str, str]:
    cell = f"{quoted(text)} in column {quoted(column)}"
    if reason == "ambiguous":
        readings = f"{re.sub('[.,]', '', text.strip())} or {text.strip().replace(',', '.')}"
        mend = "Say which is the decimal mark: give the dataset `decimal: comma` or `decimal: point`."
        return f"{cell} is ambiguous: it could be {readings}", mend
    if reason == "bare":
        return f"{cell} has no % sign, though other values have", "Write them all the same way."
    if fold(text) == fold(column):
        return REPEATED_HEADER
    if text.lstrip().startswith(("[", "(", "{")):
        mend = "For a column of lists, write {scores: column, order: [class, ...]}."
    else:
        mend = "Correct it or leave it blank. A model that gives classes is written {prediction: column}."
    return f"{cell} is not a number", mend
