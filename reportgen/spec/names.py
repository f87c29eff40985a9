"""Users' names for classes, columns and values: how they match, sort and appear in messages."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

BLANK = "(blank)"
"""What a spec and a report call the value of an empty cell."""

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)\.0+")
# As NumPy, R and decimal types write numbers. Without the sign, 1e5 may be a code.
_WITH_EXPONENT = re.compile(r"[+-]?[0-9](\.[0-9]{1,40})?[eE][+-][0-9]{1,2}")
_WITH_PLUS = re.compile(r"\+[0-9]+")
_TRUTH_VALUES = {"true": "1", "false": "0"}
_PASSWORD = re.compile(r"(?<=://)[^\s/:]{0,200}:\S{0,500}@")
# Byte-order marks and zero-width spaces arrive with pasted text and cannot be seen.
_MARGINS = re.compile(r"^[\s\ufeff\u200b]+|(?<![\s\ufeff\u200b])[\s\ufeff\u200b]+$")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_UNFIT_FOR_A_FOLDER = re.compile(
    r'[/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|^index\.html$', re.IGNORECASE
)


def tidy(text: str) -> str:
    """A value as it is shown: without surrounding spaces, and a whole number without `.0` or an exponent."""
    text = unicodedata.normalize("NFC", _MARGINS.sub("", text))
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return "0" if whole[1] == "-0" else whole[1]
    if _WITH_EXPONENT.fullmatch(text) and (number := Decimal(text)) == number.to_integral_value():
        return str(int(number))
    return text


def fold(text: str) -> str:
    """The key by which names match, such as columns'."""
    return tidy(unicodedata.normalize("NFKC", text).casefold())


def value_key(text: str) -> str:
    """The key by which values match: classes, slices, clusters and the keys of a join."""
    key = fold(text)
    if _WITH_PLUS.fullmatch(key):
        return key[1:]
    return _TRUTH_VALUES.get(key, key)


def natural_order(text: str) -> tuple[object, ...]:
    """A sort key that puts numbers first, by value, and `grade 2` before `grade 10`."""
    if _NUMBER.fullmatch(text):
        return (0, float(text), text)
    parts = re.split(r"(\d+)", fold(text))
    return (1, [float(part) if place % 2 else part for place, part in enumerate(parts)], text)


def is_folder_name(name: str) -> bool:
    """Whether a report can have a folder of this name, inside the output folder, on any system."""
    return name.isprintable() and 0 < len(name.encode()) <= 200 and not _UNFIT_FOR_A_FOLDER.search(name)


def printable(text: object, limit: int = 200) -> str:
    """Text that is safe in a terminal: one short line, with control characters spelt out and no password."""
    whole = _PASSWORD.sub("…@", str(text))
    shown = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in whole[:limit])
    return f"{shown}…" if len(whole) > limit else shown


def quoted(text: object) -> str:
    return f'"{printable(text, 60)}"'


def listed(names: Iterable[object], limit: int = 12) -> str:
    """The first few names, quoted, and how many more there are."""
    everything = list(names)
    shown = ", ".join(map(quoted, everything[:limit]))
    return f"{shown} and {len(everything) - limit:,} more" if len(everything) > limit else shown


def nearest(name: str, known: Iterable[str], cutoff: float = 0.65) -> str | None:
    """The known name that `name` may be a slip for."""
    by_key = {fold(candidate[:100]): candidate for candidate in known}
    near = difflib.get_close_matches(fold(name[:100]), by_key, n=1, cutoff=cutoff)
    return by_key[near[0]] if near else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question that ends in a space, or nothing if no known name is near."""
    meant = nearest(name, known)
    return f"Did you mean {quoted(meant)}? " if meant else ""


def choices(name: str, known: Iterable[str]) -> str:
    """How to mend an unknown name: the near miss if there is one, else what there is to choose from."""
    names = list(known)
    return did_you_mean(name, names).strip() or (f"Choose from {listed(names, 30)}." if names else "")


def others(count: int, noun: str = "row") -> str:
    """The end of a message about the first of `count` like faults."""
    nouns = f"{noun}s" if count > 2 else noun
    return f" (and {count - 1:,} more {nouns} like it)" if count > 1 else ""
