"""What is kept on disk: reports, the index that lists them, and history.

Skipping a report must be quick, so only card, claims, formats and history import the results.
"""
