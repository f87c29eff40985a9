"""The points of the charts, from one tally of a whole dataset by score."""
