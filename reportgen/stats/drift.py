"""Whether scores have moved: the population stability index, and what chance alone would give."""

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.classical import Inference
from reportgen.stats.volume import psi


def stability(
    actual: FloatArray,
    expected: FloatArray,
    rows: tuple[FloatArray, FloatArray],
    sizes: tuple[FloatArray, FloatArray],
    confidence: float,
) -> Inference:
    """From shares by (..., tenth), with each side's rows and its effective number of cases.

    Divided by 1/n + 1/m, the index has a χ² distribution whose non-centrality is the true index.
    """
    # Imported late: SciPy is slow to load.
    from scipy.special import chdtrc, chndtrinc

    sides = [
        np.where(shares > 0, shares, ratio(0.5, count)[..., None])
        for shares, count in zip((actual, expected), rows, strict=True)
    ]
    # Tied scores leave tenths that nothing can fall in, whose half rows would pass for a shift.
    is_used = (actual > 0) | (expected > 0)
    value = psi(*(np.where(is_used, shares, 1) for shares in sides))
    freedom = np.maximum(is_used.sum(axis=-1) - 1, 1)
    # Far out, SciPy's search is slow, and limits for a smaller sample are wider only by a hair.
    noise = np.maximum(ratio(1, sizes[0]) + ratio(1, sizes[1]), value / 1e5)
    statistic, tail = np.maximum(value / noise, 1e-9), (1 - confidence) / 2
    p_value = chdtrc(freedom, statistic)
    lower, upper = (
        np.where(1 - p_value > level, chndtrinc(statistic, freedom, level), 0) * noise
        for level in (1 - tail, tail)
    )
    # A sample that happens to match does not show that nothing has moved.
    return Inference(value, np.minimum(lower, value), np.maximum(upper, value + 4 * noise), p_value)


def without_noise(lower: FloatArray, upper: FloatArray) -> FloatArray:
    """The index less what chance adds to it, from its limits. Its root is about normal, so it lies midway."""
    return np.square((np.sqrt(lower) + np.sqrt(upper)) / 2)
