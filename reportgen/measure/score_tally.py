"""Moved."""

from reportgen.measure.curves.score_tally import *  # noqa: F403
