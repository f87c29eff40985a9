"""Running the passes on Dask. The one import of Dask is in `dask_workers`, since it is optional."""

from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.problems import InputError, Problem
from reportgen.workers import Workers


@contextmanager
def connect(address: str | None) -> Iterator[Workers]:
    """Workers for "local", a scheduler's address, or (None) whatever Dask itself would use."""
    try:
        from reportgen import dask_workers
    except ModuleNotFoundError as error:
        mend = 'From the reportgen folder, run: pip install ".[dask]"'
        raise InputError(
            Problem(f"a scheduler needs Dask, and {error.name} is not installed", mend)
        ) from None
    with dask_workers.connect(address) as workers:
        yield workers
