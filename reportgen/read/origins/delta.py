"""The latest version of a Delta table, through deltalake."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from reportgen.read.cells import as_text
from reportgen.read.header import select_columns
from reportgen.read.libraries import import_extra, refusing
from reportgen.read.origins.file_origin import FileOrigin
from reportgen.read.origins.origin import Origin
from reportgen.read.origins.streams import Columns, StreamOrigin
from reportgen.read.partitions import Request
from reportgen.read.storage.stores import LocalStore, Store
from reportgen.spec.document import whole_text
from reportgen.spec.names import fold, printable
from reportgen.workers import Workers

# With no other features, a table's rows are simply those of its current files.
_PLAIN_FEATURES = {"timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"}


def delta_origin(store: Store, path: Path, request: Request, workers: Workers) -> Origin:
    deltalake = import_extra("deltalake", "delta", "a Delta table")
    name = store.show(path)
    with _explained(name):
        table = deltalake.DeltaTable(store.address(path), storage_options=_storage_options(store))
        columns = [field.name for field in table.schema().fields]
        # A slip in a name is told of the table, and one further along a path of its files.
        if not request.path_starts & set(map(fold, columns)):
            select_columns(columns, request, name)
        additions = _current_files(table) if _is_plain(table) else []
    # A shallow clone's files are elsewhere.
    if not additions or any(
        ":" in added["path"].partition("/")[0] or added["path"][0] == "/" for added in additions
    ):
        return DeltaStream(table, path, name, request, workers)
    files = store.files(path / unquote(added["path"]) for added in additions)
    files = [
        replace(file, constants=_constants(added, columns))
        for file, added in zip(files, additions, strict=True)
    ]
    return FileOrigin(files, request, workers)


def _storage_options(store: Store) -> dict[str, str] | None:
    """deltalake refuses an http:// endpoint that the user has named, though s3fs takes it."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL", "")
    if isinstance(store, LocalStore) or not endpoint.lower().startswith("http://"):
        return None
    return {"AWS_ALLOW_HTTP": os.environ.get("AWS_ALLOW_HTTP", "true")}


def _is_plain(table: Any) -> bool:
    is_mapped = table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none"
    return not is_mapped and set(table.protocol().reader_features or ()) <= _PLAIN_FEATURES


def _current_files(table: Any) -> list[dict[str, Any]]:
    """Each one's path and partition, in order of path."""
    actions = pa.table(table.get_add_actions())
    wanted = [name for name in ("path", "partition") if name in actions.column_names]
    return sorted(actions.select(wanted).to_pylist(), key=lambda added: added["path"])


def _constants(added: dict[str, Any], columns: list[str]) -> dict[str, str]:
    """A file's partition. A column that the table gained after the file was written is blank in it."""
    partition = {name: as_text(value) for name, value in (added.get("partition") or {}).items()}
    return dict.fromkeys(columns, "") | partition


class DeltaStream(StreamOrigin):
    """For deletion vectors and renamed columns, which only deltalake's own engine applies."""

    is_hashed = True

    def __init__(self, table: Any, path: Path, name: str, request: Request, workers: Workers) -> None:
        super().__init__(name, request, workers)
        self.title = whole_text(path.name)
        self._table = table

    def read_header(self) -> Sequence[str]:
        with _explained(self.name):
            return self._select_in(self._scan(None))[0].header

    def _read(self) -> Iterator[Columns]:
        names = [field.name for field in self._table.schema().fields]
        keys = {*map(fold, self.request.columns), *map(fold, self.request.rename), *self.request.path_starts}
        with _explained(self.name):
            yield from self._read_batches(self._scan([name for name in names if fold(name) in keys] or None))

    def _scan(self, columns: list[str] | None) -> pa.RecordBatchReader:
        # Several threads would give the rows in another order each time.
        rows = self._table.scan(columns, session_config={"datafusion.execution.target_partitions": 1})
        return pa.RecordBatchReader.from_stream(rows)


def _explained(name: str) -> AbstractContextManager[None]:
    mend = "Check the table with the tools that wrote it, or export its rows as Parquet."
    return refusing(name, "cannot read the Delta table", mend, _reason)


def _reason(error: Exception) -> str:
    """deltalake colours its causes, puts each on a line, and may add a numbered backtrace."""
    return printable(" ".join(re.sub(r"(?s)\x1b\[[\d;]*m|↳|\s0: .*", "", str(error)).split()), 300)
