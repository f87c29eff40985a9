"""Settings as commented YAML."""

import json
import re
from collections.abc import Iterator
from typing import Any

from reportgen.first_spec.doubts import Gap, Setting, Settings
from reportgen.spec.document import GAP

_PARAGRAPHS = (
    ("label", "multi_label", "classes", "class_names", "ignore_labels"),
    ("positive_class", "negative_class", "one_vs_rest", "missing"),
    ("models",),
    ("datasets", "count", "weight", "cluster", "cross_validation"),
    ("thresholds", "time", "slices", "features"),
)
_CHECKS = Setting([{"metric": "balanced_accuracy", "min": 0.7}], "decide the verdict and exit status", True)
_WIDTH = 100


def spec_text(title: str, settings: Settings) -> str:
    lines = ["# Proposed from the data: check the columns and the positive class.", f"title: {_flow(title)}"]
    for paragraph in _PARAGRAPHS:
        if written := [line for key in paragraph if key in settings for line in _lines(key, settings[key])]:
            lines += ["", *written]
    return "\n".join([*lines, *_lines("checks", _CHECKS)]) + "\n"


def summary(settings: Settings) -> Iterator[str]:
    """What the user should check, and each question that is still open."""
    for key in (key for paragraph in _PARAGRAPHS for key in paragraph):
        setting = settings.get(key)
        if isinstance(setting, Setting) and not setting.is_suggestion and key != "negative_class":
            value = list(setting.value) if key in ("models", "datasets") else setting.value
            yield "  " + _commented(f"{key}: {_flow(value)}", "" if key == "datasets" else setting.why)
    questions = dict.fromkeys(gap.question for gap in settings.values() if isinstance(gap, Gap))
    yield from (f"Left open: {question}" for question in questions)


def _lines(key: str, setting: Setting | Gap) -> Iterator[str]:
    if isinstance(setting, Gap):
        for answer, outcome in setting.outcomes.items():
            is_set = outcome and not (isinstance(outcome, Setting) and outcome.is_suggestion)
            yield f"# If {answer}:" + ("" if is_set else f" delete the `{key}` line.")
            if outcome and is_set:
                yield f"#   {key}: {_flow(_value(outcome))}"
        yield f"{key}: {_flow(_value(setting))}"
    elif setting.is_suggestion:
        yield _commented(f"# {key}: {_flow(setting.value)}", setting.why)
    elif key in ("models", "datasets"):
        yield _commented(f"{key}:", setting.why)
        yield from _block(setting.value, "  ")
    else:
        yield _commented(f"{key}: {_flow(setting.value)}", setting.why)


def _value(setting: Setting | Gap) -> Any:
    return f"{GAP} {setting.question}" if isinstance(setting, Gap) else setting.value


def _block(entries: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in entries.items():
        line = f"{indent}{_flow(key)}: {_flow(value)}"
        if len(line) > _WIDTH and isinstance(value, dict):
            yield f"{indent}{_flow(key)}:"
            yield from _block(value, indent + "  ")
        else:
            yield line


def _commented(line: str, comment: str) -> str:
    return f"{line:<30}  # {comment}" if comment else line


def _flow(value: Any) -> str:
    """A value on one line, with quotes only around text that needs them."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if not isinstance(value, str):
        return repr(float(value)).removesuffix(".0")
    if re.fullmatch(r"-?[\w.][\w./-]*( [\w./-]+)*", value) and value.lower() != "null":
        return value
    if value.isprintable() and '"' in value:
        return "'" + value.replace("'", "''") + "'"
    return json.dumps(value, ensure_ascii=not value.isprintable())
