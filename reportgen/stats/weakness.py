"""Whether a slice's balanced accuracy is below that of the other rows.

Slices can hold a handful of positives and the test is read far out in its tail, where a normal
approximation or 2,000 replicates would name too many. A likelihood-ratio test holds up there.
"""

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.classical import two_sided


def p_of_weakness(right: FloatArray, size: FloatArray) -> FloatArray:
    """P-values from effective counts by (slice, in it or the rest, class). Classes of size 0 are ignored."""
    right = right.copy()
    # Continuity correction: half a case in the slice's favour, in the class where one case matters most.
    coarsest = np.where(size[:, 0] > 0, size[:, 0], np.inf).argmin(axis=-1)
    right[np.arange(len(right)), 0, coarsest] += 0.5
    rates = np.minimum(np.nan_to_num(ratio(right, size)), 1)
    right, wrong = rates * size, (1 - rates) * size

    def shortfall(rates: FloatArray) -> FloatArray:
        return np.where(size[:, 0] > 0, rates[:, 1] - rates[:, 0], 0).sum(axis=-1)

    def rates_under(pull: FloatArray) -> FloatArray:
        """The likeliest rates once a Lagrange multiplier pulls the slice up and the rest down."""
        return np.stack(
            [1 - _pulled_down(wrong[:, 0], size[:, 0], pull), _pulled_down(right[:, 1], size[:, 1], pull)],
            axis=1,
        )

    low, high = np.zeros(len(size)), 4 * size.sum(axis=(1, 2))
    for _ in range(60):
        middle = (low + high) / 2
        short = shortfall(rates_under(middle)) > 0
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    null = rates_under(high)
    with np.errstate(divide="ignore", invalid="ignore"):
        gains = np.nansum(
            [right * np.log(rates / null), wrong * np.log((1 - rates) / (1 - null))], axis=(0, 2, 3)
        )
    z = np.where(shortfall(rates) > 0, np.sqrt(np.maximum(2 * gains, 0)), 0)
    return np.array([two_sided(value) for value in z])


def _pulled_down(count: FloatArray, size: FloatArray, pull: FloatArray) -> FloatArray:
    """The rate that maximises the binomial log likelihood less `pull` times the rate."""
    linear = size + pull[:, None]
    return 2 * count / (linear + np.sqrt(np.maximum(linear**2 - 4 * pull[:, None] * count, 0)))


def holm(p_values: FloatArray) -> FloatArray:
    """Holm's (1979) adjustment for having made all these tests."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
