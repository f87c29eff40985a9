"""A column in whatever type its source has, as numbers, categories or identifiers."""
