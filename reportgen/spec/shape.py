"""Checks each value on its own, and puts pydantic's faults in users' words."""

import copy
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.problems import InputError, Problem
from reportgen.spec.document import Document, Location
from reportgen.spec.fields import Mistake
from reportgen.spec.keys.section import Stray
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import choices, nearest, quoted

_MOST_TOLD = 100
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}
_SHAPES = {
    "string_type": "text",
    "float_type": "a number",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "list_type": "a list, such as [a, b]",
    "dict_type": "`name: value` pairs",
    "model_type": "`key: value` pairs",
}


def read_shape(document: Document) -> tuple[Spec, list[Problem], list[Location]]:
    """The spec without its faulty values, so that the rest can be checked; the faults; and their places."""
    content = copy.deepcopy(document.content)
    problems: list[Problem] = []
    faulty: list[Location] = []
    while True:
        try:
            return Spec.model_validate(content), problems, faulty
        except ValidationError as error:
            errors = error.errors(include_url=False)
        told = [document.problem(*_reword(details, content)) for details in errors[:_MOST_TOLD]]
        if len(errors) > _MOST_TOLD:
            rest = document.problem((), f"and {len(errors) - _MOST_TOLD:,} more problems", "Is this a spec?")
            raise InputError([*told, rest])
        # Later rounds only find the gaps that the first one left.
        problems = problems or told
        removed = [place for details in reversed(errors) for place in _remove(content, details)]
        if not removed:
            raise InputError(problems)
        faulty += removed


def _remove(content: dict[str, Any], details: ErrorDetails) -> Iterator[Location]:
    """Take out the faulty value, and yield the places that can no longer be trusted."""
    parent: Any = None
    value: Any = content
    place: Location = ()
    for step in details["loc"]:
        if not (
            step in value
            if isinstance(value, dict)
            else isinstance(value, list) and step in range(len(value))
        ):
            break
        parent, value, place = value, value[step], (*place, step)
    if parent is None:
        return
    if isinstance(stray := details["input"], Stray) and (meant := nearest(str(place[-1]), stray.known)):
        yield (*place[:-1], meant)
    if isinstance(parent, list) and len(place) == 2:
        # Later items keep their positions, and so their lines.
        stand_in = {"checks": {"metric": "accuracy"}, "thresholds": "0.5"}.get(str(place[0]), "?")
        parent[place[-1]] = stand_in  # type: ignore[index]
    else:
        del parent[place[-1]]
    # An inner list's items have moved, so none of them can be trusted.
    yield place[:-1] if isinstance(parent, list) and len(place) > 2 else place


def _as_written(location: Location, content: Any) -> tuple[Location, Any]:
    """A fault's place without the steps into lists that stand for one item, and the section around it."""
    steps: list[str | int] = []
    section = None
    for step in location:
        if isinstance(content, list) and isinstance(step, int):
            content = content[step]
        elif isinstance(step, int) or step == "[key]":
            continue
        else:
            section, content = content, content.get(step) if isinstance(content, dict) else None
        steps.append(step)
    return tuple(steps), section


def _is_beside_a_secret(location: Location, section: Any) -> bool:
    """Without quotes, the commas in a URL or a query cut it into what YAML takes for further keys."""
    key = str(location[-1])
    has_secret = any(re.match(r"(database|query)\b", own) for own in section)
    return "://" in key or (has_secret and (section[key] is None or not key.isidentifier()))


def _reword(details: ErrorDetails, content: dict[str, Any]) -> tuple[Location, str, str]:
    location, section = _as_written(details["loc"], content)
    kind, given, context = details["type"], details["input"], details.get("ctx", {})
    if isinstance(mistake := context.get("error"), Mistake):
        return location, str(mistake), mistake.mend
    if kind == "extra_forbidden" and _is_beside_a_secret(location, section):
        return (
            location[:-1],
            "part of this is not a `key: value` pair",
            "Put a space after each colon, and quotes around the URL and the query.",
        )
    if kind == "too_short":
        return location, "this list is empty", "Fill it in, or delete it."
    if kind == "extra_forbidden":
        return location, f"unknown key {quoted(location[-1])}", _mend_key(location, given)
    if kind == "missing":
        return location[:-1], f"`{location[-1]}` is missing", f"Add `{location[-1]}:` and its value."
    if kind == "literal_error":
        return location, f"{_describe(given)} is not allowed here", choices(str(given), _options(context))
    if kind in ("too_long", "string_too_long"):
        unit = "entries" if kind == "too_long" else "characters"
        message = f"{len(given):,} {unit} are more than the limit of {context['max_length']:,}"
        return location, message, "Shorten it." if unit == "characters" else "Split them over several specs."
    if bound := next((bound for bound in _BOUNDS if bound in context), None):
        return location, *_out_of_range(float(given), bound, context[bound])
    if kind in _SHAPES:
        mend = "Put quotes around text that holds brackets or `: `." if kind == "string_type" else ""
        # In place of a section of `datasets`, text may be a URL or a query.
        found = "text" if location[:1] == ("datasets",) and isinstance(given, str) else _describe(given)
        return (
            location,
            f"this must be {_SHAPES[kind]}, not {found}",
            mend or "Check the indentation.",
        )
    return location, details["msg"], ""


def _mend_key(location: Location, stray: Stray) -> str:
    key = str(location[-1])
    if stray.value is None and key.isdigit():
        return "A comma separates keys: write numbers like 0.5 and 1000."
    if stray.value is None and ":" in key:
        return "Put a space after the colon."
    if len(location) > 1 and key in Spec.key_names():
        return f"`{key}` belongs at the top level, without indentation."
    return choices(key, stray.known)


def _out_of_range(given: float, bound: str, limit: float) -> tuple[str, str]:
    message = f"{given:,.15g} is out of range: the limit is {_BOUNDS[bound]} {limit:,.15g}"
    is_percentage = limit == 1 and 1 < given <= 100
    return message, f"For {given:g}%, write {given / 100:g}." if is_percentage else "Choose a value in range."


def _options(context: dict[str, Any]) -> list[str]:
    return context["expected"].split("'")[1::2]


def _describe(given: Any) -> str:
    if isinstance(given, dict | list):
        return "a list" if isinstance(given, list) else "`key: value` pairs"
    return "an empty value" if given is None else quoted(given)
