"""Moved."""

from reportgen.present.sections.trend import TrendView as TrendView
