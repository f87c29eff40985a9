"""Columns to arrays that the statistics can trust, or to problems that name their cause.

Each job that a column can have is a `Role`, listed in `roles.py`. `inputs.py` is the order of work: `scan.py`
has the roles read each block, what only all rows can show is then settled, and `recode.py` makes the chunks.
"""
