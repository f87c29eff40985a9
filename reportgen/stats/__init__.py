"""Statistics: NumPy in, NumPy out. No files, no spec, no wording."""
