"""Reads YAML, with every scalar left as the text that was typed."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from reportgen.problems import InputError, Problem
from reportgen.spec import limits
from reportgen.spec.document import Document, Location, SizeGuard, shown_path, whole_text
from reportgen.spec.names import printable, quoted

# Under these keys `null` is a word like any other.
_FREE_TEXT = {
    "positive_class",
    "negative_class",
    "classes",
    "class",
    "about",
    "class_names",
    "ignore_labels",
    "abstain",
    "order",
}
NULLS = {"null", "Null", "NULL"}
_SYNTAX_MEND = "Check the indentation and brackets, and put quotes around text that holds `: `, `#` or `[`."
_MENDS = {
    "\t": "Use spaces in place of tabs.",
    "\\": "Write paths with /. Between double quotes, a backslash starts an escape.",
}


def read_yaml(file: Path) -> tuple[Document, list[Problem]]:
    """The file's content, and the faults that do not stop the rest from being checked."""
    name = shown_path(file)
    text = _read_text(file, name)
    builder = _Builder(Document({}, file), name)
    try:
        content = builder.build(YAML(typ="base", pure=True).parse(text))
    except MarkedYAMLError as error:
        raise InputError(_syntax_problem(error, text, name)) from None
    except InputError:
        raise
    except (ValueError, OverflowError, AssertionError) as error:
        # The parser lets these out on an impossible escape or directive.
        raise InputError(Problem(f"this is not valid YAML: {printable(error)}", _SYNTAX_MEND, name)) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        mend = "Delete it, and save the spec as UTF-8."
        raise InputError(Problem("the spec holds a control character", mend, name, line)) from None
    if not isinstance(content, dict):
        message = "the spec is empty" if content is None else "a spec is made of `key: value` lines"
        raise InputError(Problem(message, "`reportgen init DATA` writes one to start from.", name, 1))
    builder.document.content = content
    return builder.document, builder.problems


def _read_text(file: Path, name: str) -> str:
    try:
        with file.open("rb") as stream:
            content = stream.read(limits.SPEC_BYTES + 1)
    except OSError as error:
        mend = "Check the path. `reportgen init DATA` writes a new spec."
        raise InputError(Problem(f"cannot read the spec: {error.strerror}", mend, name)) from None
    if len(content) > limits.SPEC_BYTES:
        message = f"the spec is larger than the limit of {limits.SPEC_BYTES:,} bytes"
        raise InputError(Problem(message, "If this is a data file, `reportgen init` writes its spec.", name))
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        mend = "Save it with the UTF-8 encoding."
        raise InputError(Problem("the spec is not UTF-8 text", mend, name, line)) from None


def _syntax_problem(error: MarkedYAMLError, text: str, name: str) -> Problem:
    if pasted := re.search(r"^ *-?\xa0|^[^#\n]*:\xa0", text, re.MULTILINE):
        line = text.count("\n", 0, pasted.start()) + 1
        return Problem("YAML does not take a no-break space for a space", "Type a plain one.", name, line)
    # A bracket or quote that is never closed is noticed far from where it opens.
    is_unclosed = error.context_mark and any(w in (error.context or "") for w in ("flow", "quoted", "simple"))
    line = (error.context_mark if is_unclosed else error.problem_mark).line + 1
    written = "".join(text.split("\n")[line - 1 : line])
    mend = next((mend for sign, mend in _MENDS.items() if sign in written), _SYNTAX_MEND)
    # In a spec that cannot be parsed, any line may be part of a URL or a query.
    may_be_secret = re.search(r"\b(database|query)\W?\s*:", text) or "://" in written
    shown = f" in {quoted(written.strip())}" if written.strip() and not may_be_secret else ""
    return Problem(f"this is not valid YAML: {printable(error.problem)}{shown}", mend, name, line)


class _Builder:
    """Builds from the parser's events, so that the limits apply before anything large exists."""

    def __init__(self, document: Document, name: str) -> None:
        self.document = document
        self.problems: list[Problem] = []
        self._name = name
        self._budget = SizeGuard(name)
        self._anchors: dict[str, Any] = {}

    def build(self, stream: Iterator[Any]) -> Any:
        content = None
        for event in stream:
            if isinstance(event, events.DocumentStartEvent):
                first = next(stream)
                if content is not None and getattr(first, "value", None) != "":
                    raise self._refusal(event, "a second YAML document starts here", "Keep one spec a file.")
                self.document.lines.setdefault((), first.start_mark.line + 1)
                content = self._value(first, stream, ()) or content
        return content

    def _value(self, event: Any, stream: Iterator[Any], location: Location) -> Any:
        self._budget.spend(len(location), getattr(event, "value", ""), event.start_mark.line + 1)
        value: Any
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"{quoted('*' + event.anchor)} is a YAML alias, but no anchor above has that name"
                raise self._refusal(event, message, "Put quotes around text that starts with *.")
            return self._budget.typed(self._anchors[event.anchor], len(location), event.start_mark.line + 1)
        if event.tag and not str(event.tag).endswith((":str", ":int", ":float", ":bool", ":map", ":seq")):
            message = f"the YAML tag {quoted(event.tag)} is not supported"
            raise self._refusal(event, message, "Put quotes around text that starts with !.")
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(stream, location)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._sequence(stream, location)
        else:
            is_null = event.value in ("", "~") or (event.value in NULLS and _FREE_TEXT.isdisjoint(location))
            value = None if is_null and not event.style else whole_text(event.value)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _sequence(self, stream: Iterator[Any], location: Location) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(stream), events.SequenceEndEvent):
            place = (*location, len(items))
            self.document.lines[place] = event.start_mark.line + 1
            items.append(self._value(event, stream, place))
        return items

    def _mapping(self, stream: Iterator[Any], location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(stream), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._refusal(event, "a key must be plain text", "Put quotes around it.")
            key, line = whole_text(event.value), event.start_mark.line + 1
            self._budget.spend(len(location), key, line)
            place = (*location, key)
            if key in own:
                named = "a key" if "query" in own and key != "query" else quoted(key)
                message = f"{named} is given twice, first on line {self.document.lines[place]}"
                self.problems.append(Problem(message, "Keep one, or merge the two.", self._name, line))
            self.document.lines[place] = line
            value = self._value(next(stream), stream, place)
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(source, dict) for source in sources):
                for source in reversed(sources):
                    merged |= source
            else:
                own[key] = value
        return merged | own

    def _refusal(self, event: Any, message: str, mend: str) -> InputError:
        return InputError(Problem(message, mend, self._name, event.start_mark.line + 1))
