"""Where a dataset's rows come from: files, a query or a Python object, and joins of these."""
