"""Which reader takes which file. Each reader's library is imported only if it is needed."""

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
    match format:
        case Format.PARQUET:
            from reportgen.read.binary.parquet import ParquetFile

            return ParquetFile(file, request)
        case Format.FEATHER:
            from reportgen.read.binary.feather import FeatherFile

            return FeatherFile(file, request)
        case Format.NUMPY:
            from reportgen.read.binary.numpy_files import NumpyFile

            return NumpyFile(file, request)
        case Format.WORKBOOK:
            from reportgen.read.binary.workbook import open_sheet

            return open_sheet(file, request)
        case Format.STATISTICS:
            from reportgen.read.binary.statistics_files import open_statistics_file

            return open_statistics_file(file, request)
        case Format.JSON:
            from reportgen.read.text.json_documents import open_json

            return open_json(file, request)
        case Format.DELIMITED:
            from reportgen.read.text.delimited import DelimitedFile

            return DelimitedFile(file, request)
