"""Edges of bins are round, and give away no row's value."""

import numpy as np
import pytest

from reportgen.stats.round_quantiles import round_quantiles


@pytest.mark.parametrize(
    ("values", "edge"),
    [
        ([1.5, 99.738114, *[100.0] * 98], 99.9),
        ([*[0.8360877774221785] * 90, *[1.2] * 10], 1.0),
        ([*[0.0] * 10, *[1.0] * 90], 0.0),
        ([*[0.25] * 90, *[7.0] * 10], 0.25),
    ],
)
def test_an_edge_beside_a_value_that_many_share_is_short(values, edge):
    assert round_quantiles(np.array(values), np.array([0.5]), 0.02).tolist() == [edge]
