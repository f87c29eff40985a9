"""What is kept on disk: reports, the index that lists them, and history.

Skipping a report must be quick, so only formats, history, index_entry, ownership and run_digest
import the results.
"""
