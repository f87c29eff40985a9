"""Which files a path, glob or folder stands for. Cheap to import, as skipping a build needs only this."""

import fnmatch
import glob
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from reportgen.problems import InputError, Problem
from reportgen.read.storage.data_file import DataFile, content_digest
from reportgen.read.storage.stores import LocalStore, Store, is_hidden_folder, locate
from reportgen.read.storage.table_parts import (
    committed,
    is_by_product,
    is_delta_table,
    parts_in,
    refuse_tables_with_logs,
)
from reportgen.spec.document import path_from
from reportgen.spec.fields import is_url
from reportgen.spec.names import did_you_mean


def is_live(base: Path, written: str | Path) -> bool:
    """Whether the rows are in an object store or a Delta table, where only reading shows a change."""
    return is_url(written) or is_delta_table(LocalStore(), path_from(base, written))


def expand_path(base: Path, written: str | Path) -> list[Path]:
    """The local files that a path stands for, in order of name. Empty if it is live or would be refused."""
    with suppress(InputError):
        if not is_live(base, written):
            return _list(*locate(base, written))
    return []


def find_files(base: Path, written: str | Path) -> list[DataFile]:
    """The files that a path, glob or folder stands for, in order of name."""
    store, folder, pattern = locate(base, written)
    paths = _list(store, folder, pattern)
    if not paths:
        raise InputError(Problem(*_why_absent(store, folder / pattern, str(written))))
    return [replace(file, constants=_folder_columns(file.path)) for file in store.files(paths)]


def file_digest(path: Path) -> str:
    """The SHA-256 of a local file's content."""
    return content_digest(DataFile.at(path))


def _list(store: Store, folder: Path, pattern: str) -> list[Path]:
    path = folder / pattern
    if store.exists(path) and not store.is_folder(path):
        return [] if isinstance(store, LocalStore) and not path.is_file() else [path]
    matches = [path] if store.exists(path) else _matches(store, folder, pattern)
    files = {match for match in matches if not store.is_folder(match)}
    # What `**` matches includes the folders within folders.
    folders = set(matches) - files
    for match in folders - {inner for inner in folders if folders.intersection(inner.parents)}:
        files.update(parts_in(store, match))
    paths = store.without_links(sorted(files))
    refuse_tables_with_logs(store, paths)
    return committed(store, paths)


def _matches(store: Store, folder: Path, pattern: str) -> list[Path]:
    """What a glob matches, without the by-products that only its wildcards let in."""
    asked_for = [part for part in Path(pattern).parts if part.startswith(("_", "."))]

    matches = store.glob(folder, pattern) if glob.has_magic(pattern) else []
    # Beside Spark's parts any such name is hidden. Elsewhere `_january.csv` is somebody's data.
    tables = {match.parent for match in matches if match.name.startswith("part-")}

    def is_wanted(match: Path) -> bool:
        parts = (match.relative_to(folder) if match.is_relative_to(folder) else match).parts
        hidden = [part for part in parts[:-1] if is_hidden_folder(part)]
        is_hidden = is_hidden_folder if store.is_folder(match) else is_by_product
        if is_hidden(match.name) or (match.parent in tables and is_hidden_folder(match.name)):
            hidden.append(match.name)
        return all(any(fnmatch.fnmatch(part, asked) for asked in asked_for) for part in hidden)

    return list(filter(is_wanted, matches))


def _folder_columns(path: Path) -> dict[str, str]:
    pairs = (map(unquote, part.split("=", 1)) for part in path.parent.parts if "=" in part)
    return {name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}


def _why_absent(store: Store, path: Path, written: str) -> tuple[str, str]:
    if store.is_folder(path):
        message = f"the folder {store.show(path)} holds no Parquet files"
        return message, "For others, use a glob such as data/*.csv."
    if store.exists(path):
        return f"{store.show(path)} is not a regular file", "Save the data to a file first."
    message = f"{'no file matches' if glob.has_magic(written) else 'there is no file'} {store.show(path)}"
    if not isinstance(store, LocalStore):
        return message, "Check the path, and that your credentials may list and read it."
    neighbours = glob.glob("*", root_dir=path.parent)[:1000]  # noqa: PTH207
    hint = "Use / between folders." if "\\" in written else "Paths in a spec start from the spec's folder."
    return message, did_you_mean(path.name, neighbours) + hint
