"""Which reader takes which file. Each reader's library is imported only if it is needed."""

from importlib import import_module

from reportgen.problems import InputError, Problem
from reportgen.read.partitions import Opened, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.read.storage.endings import (
    DATABASE_ENDINGS,
    UNSUPPORTED_ENDINGS,
    Format,
    ending_of,
    format_by_name,
)

_READERS = {
    Format.DELIMITED: "text.delimited.DelimitedFile",
    Format.JSON: "text.json_documents.open_json",
    Format.PARQUET: "binary.parquet.ParquetFile",
    Format.FEATHER: "binary.feather.FeatherFile",
    Format.NUMPY: "binary.numpy_files.NumpyFile",
    Format.WORKBOOK: "binary.workbook.open_sheet",
    Format.STATISTICS: "binary.statistics_files.open_statistics_file",
}


def format_of(file: DataFile) -> Format:
    """By the name's ending. Hive's Parquet has none, and text goes by many."""
    ending = ending_of(file.path.name)
    if ending in DATABASE_ENDINGS:
        kind = "duckdb" if ending == ".duckdb" else "sqlite"
        mend = f'Write the dataset as {{database: "{kind}:///PATH", query: "select * from TABLE"}}.'
        raise InputError(Problem("this is a database, which is read with a query", mend, file.name))
    if ending in UNSUPPORTED_ENDINGS:
        mend = "Save the data as CSV or TSV (plain or gzipped), Parquet, Feather, JSON, .npz or Excel."
        raise InputError(Problem(f"{ending} files cannot be read", mend, file.name))
    if named := format_by_name(file.path.name):
        return named
    with file.open() as stream:
        return Format.PARQUET if stream.read(5) in (b"PAR1\x15", b"PAR1\x00") else Format.DELIMITED


def open_file(file: DataFile, request: Request) -> Opened:
    if not file.stamp.size:
        raise file.empty()
    format = format_of(file)
    if request.rows and format is not Format.JSON:
        raise InputError(Problem("`rows` is for JSON documents, and this is none", "Delete it.", file.name))
    module, _, opener = _READERS[format].rpartition(".")
    return getattr(import_module(f"reportgen.read.{module}"), opener)(file, request)
