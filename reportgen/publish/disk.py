"""Locking folders and writing files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.problems import InputError, Problem

if TYPE_CHECKING:
    from filelock import BaseFileLock

LONGEST_WAIT_MINUTES = 60


def write(path: Path, content: bytes) -> None:
    """Write through to the disk, so that a later rename cannot expose an empty file after a power cut."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_whole(path: Path, content: bytes, scratch: Path) -> None:
    """Write all or nothing, by way of a folder whose lock the caller holds."""
    incoming = scratch / ".incoming"
    try:
        write(incoming, content)
        incoming.replace(path)
    finally:
        incoming.unlink(missing_ok=True)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Create a folder and keep other builds out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _lock(folder / ".lock"):
            yield
    except OSError as error:
        raise InputError(
            Problem(
                f"cannot write here: {error.strerror or error}",
                "Choose a folder that you may write to, on a disk with free space.",
                str(error.filename or folder),
            )
        ) from None


class BuildQueue:
    """Lets the builds of one report run one at a time, in the order in which they began.

    Each holds the lock of a numbered ticket while it lives, and waits for the tickets before its own.
    """

    def __init__(self, folder: Path, key: str) -> None:
        self._folder, self._prefix = folder, f"turn-{key}-"

    @property
    def tickets(self) -> list[Path]:
        return sorted(self._folder.glob(self._prefix + "[0-9]" * 9))

    @contextmanager
    def turn(self) -> Iterator[None]:
        with writing_to(self._folder):
            earlier = self.tickets
            number = int(earlier[-1].name.removeprefix(self._prefix)) + 1 if earlier else 1
            own = self._folder / f"{self._prefix}{number:09}"
            lock = _lock(own)
            lock.acquire()
        try:
            for ticket in earlier:
                self._wait_for(ticket)
            yield
        finally:
            lock.release()
            with suppress(OSError):
                own.unlink()

    @staticmethod
    def _wait_for(ticket: Path) -> None:
        try:
            with _lock(ticket).acquire(timeout=60 * LONGEST_WAIT_MINUTES):
                pass
        except TimeoutError:
            message = f"an earlier build of this report has not ended in {LONGEST_WAIT_MINUTES} minutes"
            raise InputError(Problem(message, "Wait for it, or stop it, and build again.")) from None
        # A build that was killed has left its ticket.
        with suppress(OSError):
            ticket.unlink()


def _lock(path: Path) -> "BaseFileLock":
    """The system frees the lock of a process that is killed."""
    from filelock import FileLock

    return FileLock(path)
