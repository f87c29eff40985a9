"""The copy of a spec that is published with its report."""

import copy
import io
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.tag import Tag

from reportgen.spec.models import Spec
from reportgen.spec.yaml_text import NULLS

_TEXT_TAG = Tag(suffix="tag:yaml.org,2002:str")


def public_yaml(content: dict[str, Any], spec: Spec) -> str:
    return write_yaml(_without_folders(content, spec))


def _without_folders(content: dict[str, Any], spec: Spec) -> dict[str, Any]:
    def last_part(written: Any) -> Any:
        if isinstance(written, list):
            return [last_part(path) for path in written]
        return written and (PureWindowsPath(written).name or ".")

    public = copy.deepcopy(content)
    datasets = public["datasets"]
    for name, entry in datasets.items():
        if isinstance(entry, str):
            datasets[name] = last_part(entry)
    for entry in [*datasets.values(), public.get("theme")]:
        if isinstance(entry, dict):
            entry |= {
                key: last_part(entry[key]) for key in ("path", "join", "logo", "templates") if key in entry
            }
    if isinstance(spec.history, str):
        public["history"] = "true"
    return public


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
