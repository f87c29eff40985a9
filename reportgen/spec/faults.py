"""A fault between a spec's keys, and the kinds that many keys share."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from reportgen.spec.document import Location
from reportgen.spec.keys.section import SpecSection
from reportgen.spec.names import choices, fold, quoted


class SpecFault(NamedTuple):
    """A fault in a spec. `relies_on` are other places whose own faults could be its cause."""

    location: Location
    message: str
    mend: str = ""
    relies_on: tuple[Location, ...] = ()


def unknown(location: Location, kind: str, name: str | None, known: Collection[str]) -> Iterator[SpecFault]:
    """A fault if `name` is given and is not among the spec's datasets, models or thresholds."""
    if name is not None and name not in known:
        mend = choices(name, known) or f"This spec has no {kind}s."
        cause: Location = ("thresholds",) if kind == "threshold" else (f"{kind}s", name)
        yield SpecFault(location, f"unknown {kind} {quoted(name)}", mend, (cause,))


def not_both(location: Location, section: SpecSection, one: str, other: str) -> Iterator[SpecFault]:
    """A fault if the section has both keys."""
    if getattr(section, one) and getattr(section, other):
        yield SpecFault(location, f"`{one}` and `{other}` cannot be combined", "Keep one of the two.")


def ruled_out(
    section: SpecSection, keys: Iterable[str], why: str, mend: str, cause: str
) -> Iterator[SpecFault]:
    """A fault for each of these top-level keys that is given. `cause` is the key that rules them out."""
    for key in keys:
        if getattr(section, key):
            yield SpecFault((key,), f"`{key}` {why}", mend, ((cause,),))


def repeats(
    location: Location, names: Iterable[str], key: Callable[[str], str] = fold
) -> Iterator[SpecFault]:
    """A fault for each name that matches an earlier one."""
    seen: dict[str, str] = {}
    for name in names:
        if key(name) in seen:
            message = f"{quoted(name)} is the same as {quoted(seen[key(name)])}"
            yield SpecFault(location, message, "Keep one. Letter case and surrounding spaces do not count.")
        seen[key(name)] = name
