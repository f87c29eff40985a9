"""Plurals, lists and capitals, as filters for the templates' sentences."""

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from reportgen.present import numbers

SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
HEADINGS = {"detection_prevalence": "Share flagged", "cleared_share": "Share not flagged"}


def label(metric: str) -> str:
    return numbers.declared(metric).label


def heading(id: str, words: Mapping[str, str] = {}) -> str:
    """What `words` call it, or else the metric's name over a column or on an axis."""
    return words.get(id) or HEADINGS.get(id) or label(id)


def term(metric: str) -> str:
    """A metric's label inside a sentence: `balanced accuracy`, but `AUC` and `Brier score`."""
    text = label(metric)
    first = text.split()[0]
    is_name = not first[1:].islower() or "'s" in text or first in ("Brier", "Gini")
    return text if is_name else text[0].lower() + text[1:]


def counted(amount: float, noun: str, plural: str = "") -> Markup:
    """`no false alarms`, `1 false alarm`, `3,252 false alarms`."""
    text = numbers.count(amount)
    return Markup("{} {}").format(text if amount else "no", noun if text == "1" else plural or noun + "s")


def spelled(amount: int, noun: str, plural: str = "") -> Markup:
    """As `counted`, with small numbers in words: `one slice`, `two slices`, `14 slices`."""
    number = SMALL_NUMBERS[amount] if amount < len(SMALL_NUMBERS) else numbers.count(amount)
    return Markup("{} {}").format(number, noun if amount == 1 else plural or noun + "s")


def listed(items: Iterable[str], most: int = 4) -> Markup:
    """`a, b and c`; past `most`, `a, b, c and 7 more`."""
    names = [item.strip() for item in items]
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return Markup(" and ").join(filter(None, (Markup(", ").join(names[:-1]), *names[-1:])))


def capital(text: str) -> str:
    """A user's name starts with a tag, so it stays as it was typed."""
    text = text.lstrip()
    return text[:1].upper() + text[1:]
