"""S3 and other object stores, through fsspec. Credentials are found as the store's own tools do."""

import io
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.read.libraries import import_extra, refusing
from reportgen.read.storage.data_file import DataFile, Stamp
from reportgen.spec.names import printable

_DRIVERS = {"gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs", "abfss": "adlfs"}
# What the stores call an object's version, the most telling first.
_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "created")
_FAILURE = (
    "cannot read from the store",
    "Check the address, the network and the store's credentials, such as AWS_ACCESS_KEY_ID.",
)
_REQUEST_BYTES = 1 << 22
_REQUESTS_AT_ONCE = 16
# Stands in a Path for the nothing between the slashes of a//b, which is another key than a/b.
_NO_NAME = "\0"


class ObjectStore:
    """A `stores.Store`. Its paths are a bucket and a key."""

    def __init__(self, root: str) -> None:
        """`root` is a URL up to its path, such as s3://bucket."""
        self._root, self._system = root, _client(root)
        # What globs have told of their matches, which saves a request for each.
        self._listed: dict[Path, dict[str, Any]] = {}

    @classmethod
    def afresh(cls, root: str) -> "ObjectStore":
        """With a new client, as an earlier build's would keep its credentials."""
        _client.cache_clear()
        return cls(root)

    def path_of(self, url: str) -> Path:
        return _path(self._system._strip_protocol(url))

    def exists(self, path: Path) -> bool:
        return self._info(path) is not None

    def is_folder(self, path: Path) -> bool:
        info = self._listed.get(path) or self._info(path)
        if info is None:
            return False
        # Some tools make an empty object `d` to stand for the folder `d/`.
        return info["type"] == "directory" or (not info["size"] and bool(self.glob(path, "*")))

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        whole = folder / pattern
        if _NO_NAME in whole.parts:
            # fsspec's own glob finds nothing beyond two slashes.
            from fsspec.utils import glob_translate  # type: ignore[import-untyped]

            start = Path(*whole.parts[: whole.parts.index(_NO_NAME)])
            matches = re.compile(glob_translate(whole.as_posix())).match
            return [path for path in self.walk(start) if matches(path.as_posix())]
        with self._explained(whole):
            found = {_path(key): info for key, info in self._system.glob(_key(whole), detail=True).items()}
        self._listed |= found
        return list(found)

    def walk(self, folder: Path) -> Iterator[Path]:
        with self._explained(folder):
            paths = [_path(key) for key in self._system.find(_key(folder)) if not key.endswith("/")]
        folders = {above for path in paths for above in path.parents}
        return (path for path in paths if path not in folders)

    def without_links(self, paths: list[Path]) -> list[Path]:
        return paths

    def files(self, paths: Iterable[Path]) -> list[DataFile]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(self._file, paths))

    def show(self, path: Path) -> str:
        return printable(self.address(path), 500)

    def address(self, path: Path) -> str:
        # Some URLs name a host or an account, which is then no part of the key.
        key = _key(path).removeprefix(self._system._strip_protocol(self._root))
        return f"{self._root}/{key.removeprefix('/')}"

    def stamp(self, path: Path) -> Stamp | None:
        info = self._info(path)
        if info is None:
            return None
        return Stamp(info["size"], tuple(info[key] for key in _VERSION_KEYS if key in info)[:1])

    @contextmanager
    def open(self, path: Path) -> Iterator[io.BufferedReader]:
        with self._explained(path), self._system.open(_key(path), block_size=_REQUEST_BYTES) as stream:
            yield io.BufferedReader(stream)

    def _explained(self, path: Path) -> AbstractContextManager[None]:
        return refusing(self.show(path), *_FAILURE)

    def _file(self, path: Path) -> DataFile:
        stamp = self.stamp(path)
        if stamp is None:
            mend = "Check the path, and that your credentials may read it."
            raise InputError(Problem("there is no such file", mend, self.show(path)))
        return DataFile(path, self.show(path), stamp, self._root)

    def _info(self, path: Path) -> dict[str, Any] | None:
        # Credentials for one prefix may not look at the folders above it.
        with self._explained(path), suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            return self._system.info(_key(path))
        return None


def _path(key: str) -> Path:
    return Path(re.sub("(?<=/)(?=/)", _NO_NAME, key))


def _key(path: Path) -> str:
    return path.as_posix().replace(_NO_NAME, "")


@cache
def _client(root: str) -> Any:
    protocol = root.partition("://")[0]
    fsspec = import_extra("fsspec", "cloud", f"{protocol}://")
    if protocol in ("s3", "s3a"):
        import_extra("s3fs", "cloud", f"{protocol}://")
    if protocol not in (*fsspec.registry, *fsspec.available_protocols()):
        mend = "Object stores are written s3://, gs:// or az://. A database's URL goes in `database`."
        raise InputError(Problem(f"there is no kind of store called {protocol}://", mend))
    try:
        fsspec.get_filesystem_class(protocol)
    except ImportError as error:
        mend = f"Run: pip install {_DRIVERS[protocol]}" if protocol in _DRIVERS else printable(error)
        raise InputError(Problem(f"{protocol}:// needs a driver that is not installed", mend)) from None
    with refusing(f"{protocol}://", *_FAILURE):
        # A remembered listing would hide that an object has changed.
        return fsspec.url_to_fs(root, skip_instance_cache=True, use_listings_cache=False)[0]
