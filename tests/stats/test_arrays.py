"""The array operations that stand in for slower ones of NumPy's give the same answers."""

import math

import numpy as np
import pytest

from reportgen.stats.arrays import ascending_order, ratio, without_drift
from reportgen.stats.binning import find_bins, stretch_of

RANDOM = np.random.default_rng(0)
KEYS = {
    "spread": RANDOM.normal(size=5000),
    "tied": RANDOM.integers(-3, 4, 5000) / 10,
    "neighbouring floats and an outlier": np.append(
        1 + RANDOM.integers(900, size=4998) * 2.0**-52, [-1e300, 1e300]
    ),
    "signed zeros and subnormals": RANDOM.choice([0.0, -0.0, 5e-324, -5e-324, 1.0], 5000),
    "single precision": RANDOM.random(5000, np.float32),
    "constant": np.ones(5000),
}


@pytest.mark.parametrize("groups", [1, 7, 3000])
@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_the_order_is_that_of_a_plain_sort(keys, groups):
    group = np.random.default_rng(1).integers(groups, size=len(keys))

    assert ascending_order(keys, group).tolist() == np.lexsort((keys, group)).tolist()


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_bins_are_those_of_a_search(keys):
    values, edges = np.tile(keys, 8), np.unique(keys[:200])

    assert np.array_equal(find_bins(edges, values), np.searchsorted(edges, values))


def test_a_single_precision_score_is_not_above_the_cut_that_it_was_written_as():
    keys = -np.array([0.3], np.float32)

    assert (stretch_of(keys, np.array([-0.3]), False), stretch_of(keys, np.array([-0.3]), True)) == (1, 0)


def test_many_small_weights_add_up_exactly():
    weights = np.full(300_000, 0.1)

    assert without_drift(np.cumsum, weights)[-1] == math.fsum(weights) != weights.cumsum()[-1]


def test_dividing_by_zero_is_undefined():
    assert np.array_equal(ratio([1, 0, 1], [0, 0, 4]), [np.nan, np.nan, 0.25], equal_nan=True)
