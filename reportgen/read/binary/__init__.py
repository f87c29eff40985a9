"""Parquet, Feather, NumPy's files and workbooks."""
