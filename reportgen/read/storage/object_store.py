"""S3 and other object stores, through fsspec. Credentials are found as the store's own tools do."""

import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.read.extras import import_extra
from reportgen.read.storage.data_file import DataFile, Stamp
from reportgen.spec.names import printable

_DRIVERS = {"gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs", "abfss": "adlfs"}
# What the stores call an object's version, the most telling first.
_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "created")
_REQUEST_BYTES = 1 << 22
_REQUESTS_AT_ONCE = 16

_reading_clients: dict[str, Any] = {}


class ObjectStore:
    """A `stores.Store`. Its paths are a bucket and a key."""

    def __init__(self, root: str, is_for_listing: bool = False) -> None:
        """`root` is a URL up to its path, such as s3://bucket."""
        self._root, protocol = root, root.partition("://")[0]
        fsspec = import_extra("fsspec", "cloud", f"{protocol}://")
        if protocol in ("s3", "s3a"):
            import_extra("s3fs", "cloud", f"{protocol}://")
        if protocol not in (*fsspec.registry, *fsspec.available_protocols()):
            mend = "Object stores are written s3://, gs:// or az://. A database's URL goes in `database`."
            raise InputError(Problem(f"there is no kind of store called {protocol}://", mend))
        try:
            driver = fsspec.get_filesystem_class(protocol)
        except ImportError as error:
            mend = f"Run: pip install {_DRIVERS[protocol]}" if protocol in _DRIVERS else printable(error)
            raise InputError(Problem(f"{protocol}:// needs a driver that is not installed", mend)) from None
        # Some URLs name a host or an account, which is then no part of the key.
        self._options = driver._get_kwargs_from_urls(root)
        # fsspec's own shared clients would keep their listings and credentials from an earlier build.
        with _explained(f"{protocol}://"):
            if is_for_listing:
                _reading_clients.pop(root, None)
                self._system = driver(**self._options, skip_instance_cache=True)
            elif client := _reading_clients.get(root):
                self._system = client
            else:
                self._system = driver(**self._options, skip_instance_cache=True, use_listings_cache=False)
                _reading_clients[root] = self._system

    def key_of(self, url: str) -> str:
        return self._system._strip_protocol(url)

    def exists(self, path: Path) -> bool:
        return self._info(path) is not None

    def is_folder(self, path: Path) -> bool:
        info = self._info(path)
        return info is not None and info["type"] == "directory"

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        with _explained(self.show(folder / pattern)):
            return list(map(Path, self._system.glob((folder / pattern).as_posix())))

    def walk(self, folder: Path) -> Iterator[Path]:
        with _explained(self.show(folder)):
            keys = self._system.find(folder.as_posix())
        # Consoles make an empty object to stand for a folder.
        return (Path(key) for key in keys if not key.endswith("/"))

    def without_links(self, paths: list[Path]) -> list[Path]:
        return paths

    def files(self, paths: Iterable[Path]) -> list[DataFile]:
        # A listing words an object's version otherwise than the question that will later check it.
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(ObjectStore(self._root)._file, paths))

    def show(self, path: Path) -> str:
        return printable(self.address(path), 500)

    def address(self, path: Path) -> str:
        if self._options:
            return f"{self._root}/{path.as_posix().removeprefix(self.key_of(self._root)).lstrip('/')}"
        return f"{self._root.partition('://')[0]}://{path.as_posix()}"

    def stamp(self, path: Path) -> Stamp | None:
        info = self._info(path)
        if info is None:
            return None
        return Stamp(info["size"], tuple(info[key] for key in _VERSION_KEYS if key in info)[:1])

    def open(self, path: Path, size: int) -> io.BufferedReader:
        return io.BufferedReader(
            _Ranges(self._system, path.as_posix(), self.show(path), size), _REQUEST_BYTES
        )

    def _file(self, path: Path) -> DataFile:
        stamp = self.stamp(path)
        if stamp is None:
            mend = "Check the path, and that your credentials may read it."
            raise InputError(Problem("there is no such file", mend, self.show(path)))
        return DataFile(path, self.show(path), stamp, self._root)

    def _info(self, path: Path) -> dict[str, Any] | None:
        # Credentials for one prefix may not look at the folders above it.
        with _explained(self.show(path)), suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            return self._system.info(path.as_posix())
        return None


class _Ranges(io.RawIOBase):
    """An object as a file, with one request for each read."""

    def __init__(self, system: Any, key: str, name: str, size: int) -> None:
        self._system, self._key, self._name, self._size = system, key, name, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def readall(self) -> bytes:
        return self._take(self._size)

    def readinto(self, buffer: Any) -> int:
        content = self._take(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def _take(self, count: int) -> bytes:
        end = min(self._position + count, self._size)
        if end <= self._position:
            return b""
        with _explained(self._name):
            content = self._system.cat_file(self._key, start=self._position, end=end)
        self._position += len(content)
        return content


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    # Each store's client has exceptions of its own.
    except Exception as error:
        mend = "Check the address, the network and the store's credentials, such as AWS_ACCESS_KEY_ID."
        reason = printable(error) or type(error).__name__
        raise InputError(Problem(f"cannot read from the store: {reason}", mend, name)) from None
