"""The weights of the pseudo-rows, which stand for the errors that a sample happened not to show.

Each is by (class, end of the scale): the negative class first, and the likeliest positive end first. The
first gives a proportion its Jeffreys interval (Brown, Cai and DasGupta 2001). The coverage study set the
others.
"""

import numpy as np

CALL_MASS = np.full((2, 2), 1 / 2)
# With less, the AUC of five positives is covered too seldom; with more, the average precision of weak
# and of near-perfect models is.
RANKING_MASS = np.full((2, 2), 0.18)
FORECAST_MASS = np.full((2, 2), 1 / 4)

EVERY_MODEL = 1 << 20
"""A stream of random numbers that is no one model's."""
