"""What a file's name says about its format."""

from enum import StrEnum, auto
from pathlib import PurePath


class Format(StrEnum):
    DELIMITED = auto()
    JSON = auto()
    PARQUET = auto()
    FEATHER = auto()
    NUMPY = auto()
    WORKBOOK = auto()
    STATISTICS = auto()


_ENDINGS = {
    Format.DELIMITED: (".csv", ".tsv", ".tab", ".txt"),
    Format.JSON: (".jsonl", ".ndjson", ".json"),
    Format.PARQUET: (".parquet", ".parq", ".pq"),
    Format.FEATHER: (".feather", ".arrow", ".arrows", ".ipc", ".ftr"),
    Format.NUMPY: (".npy", ".npz"),
    Format.WORKBOOK: (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    Format.STATISTICS: (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
}
DATABASE_ENDINGS = (".db", ".sqlite", ".sqlite3", ".duckdb")
UNSUPPORTED_ENDINGS = (
    *(".zip", ".bz2", ".xz", ".zst", ".tar", ".pkl", ".pickle", ".pt", ".orc", ".avro", ".h5"),
    *(".rds", ".rdata", ".numbers"),
)


def ending_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def format_by_name(name: str) -> Format | None:
    ending = ending_of(name)
    return next((format for format, endings in _ENDINGS.items() if ending in endings), None)
