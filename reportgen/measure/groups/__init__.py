"""Groupings of the rows: the whole, slices and folds. Each is measured once for all its groups."""
