"""Whether a build will fit in this machine's memory, judged before any rows are read."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from reportgen.problems import Problem
from reportgen.read.partitions import Request
from reportgen.workers import cgroup_folders

# Evaluation holds sorted copies of the rows beside the rows themselves.
_WORKING_COPIES = 3
# For each row of each joined origin: its key's hash, that hash again in order, two row numbers and slack.
_JOIN_BYTES = 56
# The blocks that a join is reading and hashing.
_JOIN_BUFFERS = 1 << 28
# Until it is hashed, a cluster or the like may be as long as a UUID.
_TEXT_BYTES = 40
_ALWAYS_FITS = 1 << 27
# In versions 2 and 1: the file of the limit, and the line of memory.stat for what processes hold.
_CGROUP_FILES = (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss"))

MEND = (
    "Evaluate it in parts with `--scheduler local`, or on a cluster with `--scheduler ADDRESS`."
    " Both need the dask extra."
)


def to_evaluate(rows: int, request: Request) -> int:
    return rows * _row_bytes(request) * _WORKING_COPIES


def to_join(rows: Sequence[int], request: Request) -> int:
    """Given each origin's rows. The columns are held as they were read, and as they are joined."""
    buffers = min(_JOIN_BUFFERS, 4 * _JOIN_BYTES * sum(rows))
    columns = _row_bytes(request) + _TEXT_BYTES * len(request.identifiers)
    return sum(rows) * _JOIN_BYTES + max(rows) * columns * 2 + buffers


def _row_bytes(request: Request) -> int:
    # A column of lists takes as much as a column for each class.
    listed = len(request.lists) * max(len(request.classes), 1)
    return 8 * (len(request.numbers) + listed + len(request.identifiers)) + len(request.categories)


def shortage(rows: int, needed: int) -> Problem | None:
    if needed < _ALWAYS_FITS or needed <= (free := min(free_memory())):
        return None
    message = (
        f"about {rows:,} rows need {needed / 2**30:.1f} GiB of memory, and {free / 2**30:.1f} GiB is free"
    )
    return Problem(message, MEND)


def free_memory() -> Iterator[int]:
    """The bytes left under each limit: the machine's, the process's and each cgroup's around it."""
    import psutil

    yield psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            yield max(limit - process.memory_info().vms, 0)
    for folder, (limit_file, held) in itertools.product(cgroup_folders("memory"), _CGROUP_FILES):
        # Without a limit the file is absent or says "max". Cached files are not counted: they give way.
        with contextlib.suppress(OSError, ValueError, KeyError):
            usage = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            yield max(int((folder / limit_file).read_text()) - int(usage[held]), 0)
