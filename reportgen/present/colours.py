"""The accent, and a colour-blind-safe palette in which each model keeps its colour."""

import math
import re

from reportgen.results import Results
from reportgen.results.rows import Key
from reportgen.stats.tasks import TASKS

ACCENT = "#0b5394"
INK = "#1c2128"
GREY = "#667079"
RED = "#b3261e"
VERDICT_COLOURS = {"pass": "#1a6b3c", "fail": RED, "inconclusive": "#855700"}
# After Okabe and Ito, then Tol; darkened so that they also serve for text.
PALETTE = (
    *("#0b5394", "#bf4d00", "#007a5a", "#a8487e", "#866a00", "#1c2128"),
    *("#2479ad", "#5e3c99", "#882255", "#5b6e1b", "#7a4a2b"),
)
# Relative luminance at which text has a contrast of 4.5 against the palest tint behind it.
LIGHTEST_TEXT = 0.16


def accent(results: Results) -> str:
    """The theme's accent, darkened if text in it could not be read."""
    stated = results.look.accent or ""
    channels = _channels(stated if re.fullmatch("#[0-9a-fA-F]{6}", stated) else ACCENT)
    while _luminance(channels) > LIGHTEST_TEXT:
        channels = [channel * 0.97 for channel in channels]
    return _hex(channels)


def palette(results: Results, size: int) -> list[str]:
    """The accent, then the palette without the colour most like it."""
    first = accent(results)
    closest = min(PALETTE, key=lambda colour: math.dist(_channels(colour), _channels(first)))
    others = [colour for colour in PALETTE if colour != closest]
    return [first, *(others[position % len(others)] for position in range(size - 1))]


def model_colours(results: Results) -> dict[str, str]:
    names = _leading_models(results)
    return dict(zip(names, palette(results, len(names)), strict=True))


def _leading_models(results: Results) -> list[str]:
    """The headline's first. If there are more than colours, the reference and the best come next."""
    headline, names = results.headline, [model.name for model in results.models]
    if len(names) > len(PALETTE):
        sign = 1 if TASKS[results.task].metrics[headline.metric].better == "lower" else -1
        ranks = {
            key.model: sign * row.value
            for name in names
            for threshold in (None, headline.threshold)
            if (row := results.reported.get(key := Key(headline.metric, headline.dataset, name, threshold)))
            and row.value is not None
        }
        names.sort(key=lambda name: (name != results.reference, ranks.get(name, math.inf)))
    return sorted(names, key=lambda name: name != headline.model)


def tint(colour: str, strength: float) -> str:
    """The colour mixed into white."""
    return _hex([255 + (channel - 255) * strength for channel in _channels(colour)])


def _channels(colour: str) -> list[float]:
    return list(bytes.fromhex(colour[1:]))


def _hex(channels: list[float]) -> str:
    return "#" + bytes(round(channel) for channel in channels).hex()


def _luminance(channels: list[float]) -> float:
    red, green, blue = (((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
