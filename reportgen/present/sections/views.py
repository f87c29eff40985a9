"""The choosing and arithmetic that the sections' words need, by the name under which templates know it."""

from reportgen.present.sections.appendix import AppendixView
from reportgen.present.sections.check_lines import ChecksView
from reportgen.present.sections.class_tables import ClassesView
from reportgen.present.sections.curve_readings import DecisionsView
from reportgen.present.sections.period_tables import TrendView
from reportgen.present.sections.prevalence import PrevalenceView
from reportgen.present.sections.slice_tables import SlicesView
from reportgen.present.sections.threshold_tables import ThresholdsView

# Each is made for every page, so it does its work only when asked.
VIEWS = {
    "appendix_view": AppendixView,
    "checks": ChecksView,
    "classes": ClassesView,
    "decisions": DecisionsView,
    "prevalence": PrevalenceView,
    "slices": SlicesView,
    "thresholds": ThresholdsView,
    "trend": TrendView,
}
