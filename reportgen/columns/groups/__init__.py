"""Columns that sort rows into groups: slices, folds and features."""
