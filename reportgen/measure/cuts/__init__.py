"""Where each threshold cuts the scores."""
