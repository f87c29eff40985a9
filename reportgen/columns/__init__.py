"""Columns to arrays that the statistics can trust, or to problems that name their cause."""
