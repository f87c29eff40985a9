"""What is kept on disk: reports, the index that lists them, history, and a command's summaries.

Skipping a report must be quick, so the modules that it needs do not import the results.
"""
