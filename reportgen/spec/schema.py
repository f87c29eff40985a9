"""The spec's JSON Schema, for editors."""

from typing import Any

from reportgen.spec.keys.top_level import Spec
from reportgen.stats.metrics import ALIASES
from reportgen.stats.tasks import TASKS


def json_schema() -> dict[str, Any]:
    """Describes a spec as it is typed, shorthands included."""
    schema = Spec.model_json_schema()
    sections = schema["$defs"]
    metrics = [id for task in TASKS.values() for id in (*task.metrics, *task.per_class)]
    for name in ("Check", "HeadlineChoice"):
        metric = sections[name]["properties"]["metric"]
        metric.pop("anyOf", None)
        metric["enum"] = list(dict.fromkeys([*metrics, *ALIASES]))
    threshold = sections["Threshold"]
    threshold["anyOf"] = [{"required": threshold.pop("required")}, {"required": ["value"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "reportgen spec"}
