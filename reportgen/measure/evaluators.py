"""Moved."""

from reportgen.measure.tasks.evaluator import *  # noqa: F403
