from reportgen.columns.scores.lists import as_lists

__all__ = ["as_lists"]
