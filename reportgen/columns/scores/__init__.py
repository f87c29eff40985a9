"""Columns of scores, in every layout that models write."""
