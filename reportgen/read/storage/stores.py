"""Where files are kept: on this machine, or in an object store."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Union

from reportgen.problems import InputError
from reportgen.read.storage.data_file import DataFile, unreadable
from reportgen.spec.document import path_from, shown_path

if TYPE_CHECKING:
    from reportgen.read.storage.object_store import ObjectStore

# The two have the same methods.
Store = Union["LocalStore", "ObjectStore"]

_URL = re.compile(r"([a-zA-Z][\w+.-]+)://([^/]*)(.*)", re.DOTALL)


class LocalStore:
    # pathlib's own tests raise on a name that is too long.
    exists = staticmethod(os.path.exists)
    is_folder = staticmethod(os.path.isdir)
    show = staticmethod(shown_path)

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        return [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207

    def walk(self, folder: Path) -> Iterator[Path]:
        """The files at any depth."""

        def refuse(error: OSError) -> None:
            raise InputError(unreadable(shown_path(Path(error.filename)), error))

        for name, inner, files in os.walk(folder, onerror=refuse, followlinks=True):
            here = Path(name)
            # A link to a folder above would lead round in a circle.
            inner[:] = [
                child
                for child in inner
                if not is_hidden_folder(child) and not here.resolve().is_relative_to((here / child).resolve())
            ]
            yield from (here / file for file in files)

    def without_links(self, paths: list[Path]) -> list[Path]:
        """Each file once, though a link such as `latest` may lead to it again."""
        targets = {path: os.path.realpath(path) for path in paths}
        # Two links into a cache of contents, as DVC makes them, are two files that happen to be alike.
        originals = {target for path, target in targets.items() if not path.is_symlink()}
        kept: dict[object, Path] = {}
        for path in sorted(paths, key=lambda path: (path.is_symlink(), -str(path).count("="))):
            kept.setdefault(
                targets[path] if targets[path] in originals else (path.parent.resolve(), path.name), path
            )
        return sorted(kept.values())

    def files(self, paths: Iterable[Path]) -> list[DataFile]:
        return list(map(DataFile.at, paths))

    def address(self, path: Path) -> str:
        return str(path.resolve())


def locate(base: Path, written: str | Path) -> tuple[Store, Path, str]:
    """The store, the folder that the path starts from, and the rest, which alone may be a pattern."""
    if url := _URL.fullmatch(str(written)):
        from reportgen.read.storage.object_store import ObjectStore

        root = f"{url[1].lower()}://{url[2]}"
        store = ObjectStore.afresh(root)
        return store, Path(), str(store.path_of(root + url[3]))
    return LocalStore(), base, str(path_from(Path(), written))


def is_hidden_folder(name: str) -> bool:
    """As Spark and Hive have it: `_temporary` is not data, but `_day=1` is."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
