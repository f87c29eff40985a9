"""Array types and the few operations that every statistic shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
HashArray = NDArray[np.uint64]


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> FloatArray:
    """The quotient, or NaN where the denominator is zero: undefined is never zero or infinity."""
    with np.errstate(all="ignore"):
        return np.where(np.equal(denominator, 0), np.nan, np.divide(numerator, denominator))


def scramble(values: HashArray) -> HashArray:
    """SplitMix64's finaliser (Steele, Lea and Flood 2014): one to one, and every bit looks random."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed
