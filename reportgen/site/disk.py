"""Hashing, locking and writing files."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.problems import InputError, Problem


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(*values: object) -> str:
    """A short hash of anything that JSON can hold."""
    return digest(json.dumps(values, sort_keys=True).encode())[:20]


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
    """Create a folder and keep other builds out of it. The system frees the lock of a killed build."""
    from filelock import FileLock

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            yield
    except OSError as error:
        raise InputError(
            Problem(
                f"cannot write here: {error.strerror or error}",
                "Choose a folder that you may write to, on a disk with free space.",
                str(error.filename or folder),
            )
        ) from None
