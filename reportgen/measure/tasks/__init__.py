"""How each task is measured. `stats/tasks.py` says what it reports."""
