"""One file, local or in an object store, held to the content that it had when it was found."""

import hashlib
import io
import os
import platform
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from reportgen.problems import InputError, Problem
from reportgen.spec.document import shown_path

# How long a file system's clock may stand still, in nanoseconds: on most, and on those with whole seconds.
_FINE_TICK, _COARSE_TICK = 16_000_000, 2_000_000_000
# hashlib's own small reads would each wait for the interpreter, since hashing runs beside the scan.
_HASHED_AT_ONCE = 1 << 22


class Stamp(NamedTuple):
    """What changes whenever a file's content does."""

    size: int
    version: tuple[object, ...]


class EmptyFile(InputError):
    """Harmless among other parts, since Spark writes one for each task that has no rows."""


@dataclass(frozen=True)
class DataFile:
    # Absolute, so that any worker finds it. In an object store, the bucket and the key.
    path: Path
    # As the user would type it.
    name: str
    stamp: Stamp
    # In an object store, the URL up to the key, such as s3://bucket.
    store_root: str | None = None
    # Columns with one value for the whole file: from a folder such as region=west, or from a table's log.
    constants: dict[str, str] = field(default_factory=dict, compare=False)
    # Another machine may hold a copy, which has times of its own.
    host: str = field(default_factory=platform.node)

    @classmethod
    def at(cls, path: Path) -> "DataFile":
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(unreadable(shown_path(path), error)) from None
        # A second write within the same tick would leave the stamp as it is, so outwait the tick.
        tick = _FINE_TICK if status.st_ctime_ns % 10**9 else _COARSE_TICK
        if 0 <= (age := time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns)) < tick:
            time.sleep((tick - age) / 1e9)
        return cls(path.absolute(), shown_path(path), _stamp_of(status))

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The file's bytes. Whatever was made of them is refused if the file has changed by the end."""
        try:
            with self._stream() as stream:
                yield stream
        except Exception as error:
            # A file that is being written may well look damaged.
            self.check_unchanged()
            if isinstance(error, OSError):
                raise InputError(unreadable(self.name, error)) from None
            raise
        self.check_unchanged()

    def check_unchanged(self) -> None:
        if self.store_root:
            from reportgen.read.storage.object_store import ObjectStore

            is_same = ObjectStore(self.store_root).stamp(self.path) == self.stamp
        else:
            try:
                now = _stamp_of(self.path.stat())
            except OSError as error:
                raise InputError(unreadable(self.name, error)) from None
            is_same = now == self.stamp if self.host == platform.node() else now.size == self.stamp.size
        if not is_same:
            mend = (
                "Build again when it is complete. A job can write under another name, and rename at the end."
            )
            raise InputError(Problem("the file changed while it was being read", mend, self.name))

    def empty(self) -> EmptyFile:
        return EmptyFile(Problem("the file is empty", "Check the step that wrote it.", self.name))

    def _stream(self) -> AbstractContextManager[io.BufferedReader]:
        if self.store_root is None:
            return self.path.open("rb")
        from reportgen.read.storage.object_store import ObjectStore

        return ObjectStore(self.store_root).open(self.path)


def _stamp_of(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, (status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


# By path, the file as it was last hashed and its hash. A build asks before it skips, and as it reads.
_digests: dict[Path, tuple[DataFile, str]] = {}


def known_digest(file: DataFile) -> str | None:
    hashed, digest = _digests.get(file.path, (None, None))
    return digest if hashed and (hashed.stamp, hashed.store_root) == (file.stamp, file.store_root) else None


def content_digest(file: DataFile) -> str:
    """The SHA-256 of the content that the file's stamp stands for."""
    if known := known_digest(file):
        return known
    digest = hashlib.sha256()
    with file.open() as stream:
        while content := stream.read(_HASHED_AT_ONCE):
            digest.update(content)
    # Not every object store tells versions apart.
    if file.store_root is None:
        _digests[file.path] = (file, digest.hexdigest())
    return digest.hexdigest()


def unreadable(name: str | None, error: OSError) -> Problem:
    reason = error.strerror or type(error).__name__
    return Problem(f"cannot read the file: {reason}", "Check the path and its permissions.", name)
