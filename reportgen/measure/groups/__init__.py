"""Groups as an array axis: slices, periods and folds are measured once for all their groups."""
