"""The output folder, its index and the run history."""
