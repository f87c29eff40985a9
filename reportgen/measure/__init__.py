"""From rows to figures. `run.py` is the order of work, and `engine.py` measures any grouping."""
