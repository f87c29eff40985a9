"""Charts as Vega, kept on disk: loading Altair and Vega-Lite takes longer than drawing a report's charts."""

import json
import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import vl_convert
from jinja2 import FileSystemBytecodeCache

from reportgen.version import VERSION

# A chart's options by name: their text, or None for a number, which is filled in when it is drawn.
Structure = tuple[tuple[str, str | None], ...]
# If one of these modules is changed or installed anew, every chart is compiled again.
SOURCES = (__name__, f"{__package__}.altair_charts", f"{__package__}.marks", "altair", "vl_convert")


@cache
def compiled(chart: str, structure: Structure) -> dict[str, Any]:
    """The Vega of a function of `altair_charts.py`. A file that is missing, stale or damaged is made anew."""
    name = sha256(repr((chart, structure)).encode()).hexdigest()[:32]
    path = (folder := _folder()) and folder / f"reportgen-{VERSION}-{name}.json"
    if path:
        with suppress(OSError, ValueError, TypeError):
            stamp, kept = json.loads(path.read_bytes())
            if stamp == _stamp():
                return dict(kept)
    vega = _compile(chart, structure)
    if path:
        with suppress(OSError):
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps([_stamp(), vega]), encoding="utf-8")
            draft.replace(path)
    return vega


@cache
def _folder() -> Path | None:
    """That of the compiled templates. Jinja refuses one that is not private."""
    try:
        return Path(FileSystemBytecodeCache().directory)
    except (OSError, RuntimeError):
        return None


@cache
def _stamp() -> str:
    files = (Path(spec.origin) for name in SOURCES if (spec := find_spec(name)) and spec.origin)
    return repr([(file.stat().st_mtime_ns, file.stat().st_size) for file in files])


def _compile(chart: str, structure: Structure) -> dict[str, Any]:
    import altair as alt
    from altair.utils.schemapi import debug_mode

    from reportgen.present.charts import altair_charts
    from reportgen.present.charts.marks import MEASURING_FONT, STYLE

    # Validation takes longer than drawing, so it is left to the tests.
    with debug_mode(False):
        options = {name: alt.ExprRef(name) if text is None else text for name, text in structure}
        spec = getattr(altair_charts, chart)(alt.NamedData("table"), **options).to_dict(validate=False)
    # Vega writes a mark's description into the SVG, which is how a shape keeps its tag.
    spec["encoding"]["description"] = {"field": "tag", "type": "nominal"}
    config = STYLE | {"font": MEASURING_FONT, "axis": STYLE["axis"] | {"aria": False}}
    return vl_convert.vegalite_to_vega(spec | {"config": config, "autosize": "none", "width": 1, "height": 1})
