"""From files and DataFrames to validated arrays."""
