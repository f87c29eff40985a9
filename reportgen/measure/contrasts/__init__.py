"""Figures set against those of another model, another dataset or a rule that ignores the case."""
