"""Moved."""

from reportgen.measure.figures import *  # noqa: F403

Measure = Figures  # noqa: F405
