"""The most that a spec and its data may hold. Anything beyond is refused at once."""

SPEC_BYTES = 1_000_000
SPEC_DEPTH = 20
SPEC_VALUES = 50_000
"""Counted with every alias written out."""
LOGO_BYTES = 1_000_000
LOGO_PIXELS = 25_000_000
NAME_LENGTH = 200

DATASETS = 100
MODELS = 50
THRESHOLDS = 100
CHECKS = 1_000
SLICE_COLUMNS = 50
FEATURES = 100
CLASSES = 1_000
SLICE_VALUES = 1_000
PERIODS = 2_000
RESAMPLES = 100_000
FIGURES = 3_000_000
"""In the whole job, as `job_size` counts them."""
COUNT = 10**15
"""A cell of a published table. Up to here a float holds the table's total exactly."""

HEADER_LINES = 1_000
"""How far down a file or sheet its header may be."""
LINE_BYTES = 30_000_000
SHEET_CELLS = 50_000_000
WORKBOOK_BYTES = 2_000_000_000
JSON_DOCUMENT_BYTES = 200_000_000
"""It is parsed whole, into about ten times its size."""

CHUNK_ROWS = 1 << 19
"""More rows are split into chunks of this size: large enough to hide each pass's overhead, and no larger."""
