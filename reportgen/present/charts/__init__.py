"""Figures: from results to a table in the data's own units, then to an Altair chart, then to a picture."""

# The module that a worker process loads to draw them.
CHART_ENGINE = "reportgen.present.charts.engine"
