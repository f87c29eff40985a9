"""Charts: described in data units, laid out in pixels, then drawn by Altair in a process of its own."""
