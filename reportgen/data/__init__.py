"""Files and frames to validated arrays."""
