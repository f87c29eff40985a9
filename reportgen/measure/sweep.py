"""Moved."""

from reportgen.measure.curves.sweep import *  # noqa: F403
