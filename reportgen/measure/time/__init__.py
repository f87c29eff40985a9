"""The figures over time, from a column of dates or from stored runs."""
