"""Figures: from results to a table in the data's own units, then to an Altair chart, then to a picture."""
