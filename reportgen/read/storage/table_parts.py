"""Which files hold a table's rows, as the tools that write tables have it."""

import json
import re
from contextlib import suppress
from pathlib import Path

from reportgen.problems import InputError, Problem
from reportgen.read.storage.endings import Format, format_by_name
from reportgen.read.storage.stores import LocalStore, Store, is_hidden_folder

_MARKER = re.compile(r"_(success|started|committed|(common_)?metadata|manifest)", re.IGNORECASE)
_UNFINISHED = ("._COPYING_", ".crc", "_$folder$")
_NOTES = (".md", ".txt", ".json", ".yaml", ".yml", ".html", ".pdf", ".log")
_EXPORT = "Export its rows as Parquet, or read them with `database` and `query`."


def is_delta_table(store: Store, path: Path) -> bool:
    return store.exists(path / "_delta_log")


def is_by_product(name: str) -> bool:
    """Markers such as _SUCCESS, hidden files and Excel's locks sit beside data, and are not data."""
    is_marker = _MARKER.match(name) or (name.startswith("_") and not format_by_name(name))
    return bool(is_marker) or name.startswith((".", "~$")) or name.endswith(_UNFINISHED)


def parts_in(store: Store, folder: Path) -> list[Path]:
    """The parts of the table that a folder holds: Parquet, or whatever Spark or Hive has named as parts."""
    files = [
        file
        for file in store.walk(folder)
        if not any(map(is_hidden_folder, file.relative_to(folder).parts)) and not is_by_product(file.name)
    ]
    parts = [file for file in files if _is_parquet_part(file.name)] or [f for f in files if _is_part(f.name)]
    strays = sorted(
        file for file in set(files) - set(parts) if _is_part(file.name) or not _is_note(file.name)
    )
    if parts and strays:
        refuse_tables_with_logs(store, parts)
        message = f"the folder {store.show(folder)} holds {store.show(strays[0])} beside the table's parts"
        raise InputError(
            Problem(message, "Move it away, or choose the files with a glob such as data/*.parquet.")
        )
    return parts


def _is_part(name: str) -> bool:
    return _is_parquet_part(name) or bool(re.match(r"part-\d", name) and format_by_name(name))


def _is_parquet_part(name: str) -> bool:
    """Hive's, Athena's and some of Spark's have no ending."""
    stem = re.sub(r"(\.(gzip|gz|snappy|zstd|lz4|brotli|c\d+))+$", "", name.lower())
    return format_by_name(stem) is Format.PARQUET or ("." not in stem and not _is_note(stem))


def _is_note(name: str) -> bool:
    return name.lower().endswith(_NOTES) or name.lower() in ("readme", "license", "licence", "manifest")


def refuse_tables_with_logs(store: Store, paths: list[Path]) -> None:
    """Such a table keeps the files that it has replaced, and only its log says which are current."""
    parts = (path for path in paths if _is_part(path.name))
    whole = (path.resolve() if isinstance(store, LocalStore) else path for path in {p.parent for p in parts})
    for folder in sorted({above for path in whole for above in (path, *path.parents) if above.name}):
        if "=" in folder.name:
            continue
        if is_delta_table(store, folder):
            kind, mend = "a Delta", "Give that folder as the path, and choose among its rows with `where`."
        elif store.exists(folder / ".hoodie"):
            kind, mend = "a Hudi", _EXPORT
        elif store.exists(folder / "_spark_metadata"):
            kind, mend = "a Spark streaming", _EXPORT
        elif store.exists(folder / "metadata") and store.glob(folder / "metadata", "*.metadata.json*"):
            kind, mend = "an Iceberg", _EXPORT
        else:
            continue
        message = f"{store.show(folder)} is {kind} table, whose files may hold rows that it no longer has"
        raise InputError(Problem(message, mend))


def committed(store: Store, paths: list[Path]) -> list[Path]:
    """Without the parts of Databricks' writes that never finished, or that a later write replaced."""
    writes = {path: found[1] for path in paths if (found := re.search(r"-tid-(\d+)-", path.name))}
    void: set[Path] = set()
    for folder in {path.parent for path in writes}:
        commits = {path.name: path for path in store.glob(folder, "_committed_*")}
        started = {path.name for path in store.glob(folder, "_started_*")}
        void.update(
            path
            for path, write in writes.items()
            if path.parent == folder
            and f"_started_{write}" in started
            and f"_committed_{write}" not in commits
        )
        for commit in store.files(commits.values()):
            with commit.open() as stream, suppress(ValueError, KeyError, TypeError):
                void.update(folder / name for name in json.load(stream)["removed"])
    return [path for path in paths if path not in void]
