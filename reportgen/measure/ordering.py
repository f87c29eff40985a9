"""Moved."""

from reportgen.measure.cuts.ordering import *  # noqa: F403
