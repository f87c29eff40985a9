"""The copy of a spec that is published with its report."""

import copy
import io
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.tag import Tag

from reportgen.spec.keys.top_level import Spec
from reportgen.spec.yaml_text import NULLS

_PATH_KEYS = ("path", "join", "logo", "templates")
_SECRET_KEYS = ("database", "query")
_BUCKET = re.compile(r"^\w[\w+.-]+://[^/]*")
_TEXT_TAG = Tag(suffix="tag:yaml.org,2002:str")


def public_yaml(content: dict[str, Any], spec: Spec) -> str:
    """Without the folders and buckets of its paths, and without its databases and queries."""
    public = copy.deepcopy(content)
    public["datasets"] = {name: _without_places(entry) for name, entry in public["datasets"].items()}
    if public.get("theme"):
        public["theme"] = _without_places(public["theme"])
    if isinstance(spec.history, str):
        public["history"] = "true"
    return write_yaml(public)


def _without_places(entry: Any) -> Any:
    """`entry` is a path, a section that has paths, or a list of either."""
    if isinstance(entry, list):
        return [_without_places(item) for item in entry]
    if isinstance(entry, dict):
        paths = {key: _without_places(entry[key]) for key in _PATH_KEYS if key in entry}
        return entry | paths | {key: "(not shown)" for key in _SECRET_KEYS if entry.get(key)}
    return entry and (PureWindowsPath(_BUCKET.sub("", entry)).name or ".")


def write_yaml(content: dict[str, Any]) -> str:
    """YAML that `read_yaml` turns back into `content`, with quotes only where they are needed."""
    start = [events.StreamStartEvent(), events.DocumentStartEvent()]
    end = [events.DocumentEndEvent(), events.StreamEndEvent()]
    yaml = YAML(typ="base", pure=True)
    yaml.width = 100
    yaml.indent(mapping=2, sequence=4, offset=2)
    text = io.StringIO()
    yaml.emit([*start, *_events(content, is_top=True), *end], text)
    return text.getvalue()


def _style(text: str | None) -> str | None:
    """None leaves it to the emitter, which knows nothing of nulls and is unsure of rare characters."""
    if text is None:
        return None
    if text in ("", "~", "<<", *NULLS) or text[0] in "?: \n" or not text.replace("\n", "").isprintable():
        return '"'
    return "|" if "\n" in text else None


def _events(value: Any, is_top: bool = False) -> Iterator[Any]:
    if not isinstance(value, dict | list):
        yield events.ScalarEvent(
            None, _TEXT_TAG, (True, True, True), "~" if value is None else value, style=_style(value)
        )
        return
    items = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
    is_short = all(isinstance(item, str) and "\n" not in item for item in items) and len(str(items)) < 120
    opening, closing = (
        (events.MappingStartEvent, events.MappingEndEvent)
        if isinstance(value, dict)
        else (events.SequenceStartEvent, events.SequenceEndEvent)
    )
    yield opening(None, None, True, flow_style=is_short and not is_top)
    for item in items:
        yield from _events(item)
    yield closing()
