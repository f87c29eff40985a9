"""Kinds of value in a spec. Each reads the text that was typed, and tells the JSON Schema what it takes."""

import codecs
import math
import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, GetCoreSchemaHandler

from reportgen.spec import limits
from reportgen.spec.names import did_you_mean, quoted, tidy

NUMBER_PATTERN = r"^([+-]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?) ?(%?)$"
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WEB_SCHEMES = ("http", "https", "ftp")
_DATABASE_SCHEMES = (
    "postgres",
    "postgresql",
    "mysql",
    "mariadb",
    "sqlite",
    "mssql",
    "oracle",
    "duckdb",
    "snowflake",
    "bigquery",
    "redshift",
    "trino",
    "databricks",
    "clickhouse",
)
SCALAR = str | float | bool
"""What an editor's YAML parser may make of something that we take as text."""


class Mistake(ValueError):
    """A validator's own words for what is wrong and how to mend it."""

    def __init__(self, message: str, mend: str = "") -> None:
        super().__init__(message)
        self.mend = mend


def _decimal(text: str) -> Decimal:
    match = re.fullmatch(NUMBER_PATTERN, tidy(text).replace("−", "-"))
    if not match or math.isinf(number := Decimal(match[1].replace("_", ""))):
        raise Mistake(f"{quoted(text)} is not a number", "Write it like 2000, 0.95, 95% or 9e-4.")
    return number / 100 if match[2] else number


def to_number(value: Any) -> Any:
    return float(_decimal(value)) if isinstance(value, str) else value


def _to_whole_number(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    number = _decimal(value)
    if number != number.to_integral_value() or "%" in value:
        raise Mistake(f"{quoted(value)} is not a whole number", "Write a count, such as 500.")
    return int(number)


def to_flag(value: Any) -> Any:
    return TRUTH.get(value.strip().lower(), value) if isinstance(value, str) else value


def to_list(value: Any) -> Any:
    """One item stands for a list of one."""
    return value if isinstance(value, list) else [value]


def _to_keyword(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _filled(text: str) -> str:
    if not tidy(text):
        raise Mistake("this is blank", "Give it a value, or delete the key.")
    return text


def is_url(path: object) -> bool:
    return isinstance(path, str) and bool(re.match(r"\w[\w+.-]+://", path))


def _path(text: str) -> str:
    if "\0" in text or re.search(r"\w\w://", text):
        raise Mistake("this is not a path on this machine", "Copy the file here, and name the copy.")
    return text


def _data_path(text: str) -> str:
    """No message here repeats a URL, which may hold a password."""
    scheme = re.split("[+:]", text.lower())[0]
    if not is_url(text) or "\0" in text or scheme in _WEB_SCHEMES:
        return _path(text)
    if scheme in _DATABASE_SCHEMES:
        raise Mistake("this is a database's URL, not a path", 'Write {database: "URL", query: "select ..."}.')
    if re.search(r"://[^/]*:.*@|\?.*=", text):
        mend = "Take them out, and give them as the store's own tools expect, such as in AWS_ACCESS_KEY_ID."
        raise Mistake("a bucket's URL may not hold credentials or options", mend)
    return text


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        mend = "Windows programs often save cp1252 or utf-16."
        raise Mistake(f"unknown encoding {quoted(name)}", mend) from None
    return codecs.lookup(name).name


def _colour(text: str) -> str:
    match = re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text.strip().lower())
    if not match:
        raise Mistake(f"{quoted(text)} is not a colour", 'Write it in quotes, like "#0b5394".')
    return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))


def _day(value: Any) -> Any:
    try:
        return date.fromisoformat(value.strip()) if isinstance(value, str) else value
    except ValueError:
        raise Mistake(f"{quoted(value)} is not a date", "Write it like 2026-03-14.") from None


def _zone(text: str) -> str:
    known = {name.lower(): name for name in available_timezones()}
    if text.strip().lower() not in known:
        mend = did_you_mean(text, known.values()) + "Write a zone's name, such as Europe/Berlin or UTC."
        raise Mistake(f"unknown time zone {quoted(text)}", mend)
    return known[text.strip().lower()]


def _same(value: Any) -> Any:
    return value


class AsNumber:
    """Reads an int or a float from text, within bounds that the schema states too."""

    def __init__(self, **bounds: Any) -> None:
        self._bounds = bounds

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> Any:
        bounded: Any = Annotated[kind, Field(**self._bounds)]
        as_typed = bounded | Annotated[str, Field(pattern=NUMBER_PATTERN)]
        read = _to_whole_number if kind is int else to_number
        return handler.generate_schema(Annotated[bounded, BeforeValidator(read, as_typed)])


_FlagAsTyped = bool | Annotated[str, Field(pattern="^([Yy]es|[Nn]o|[Oo]n|[Oo]ff|[Tt]rue|[Ff]alse)$")]

KEYWORD = BeforeValidator(_to_keyword)

Text = Annotated[str, BeforeValidator(_same, SCALAR)]
Name = Annotated[
    str, Field(max_length=limits.NAME_LENGTH), AfterValidator(_filled), BeforeValidator(_same, SCALAR)
]
PathText = Annotated[str, Field(max_length=4096), AfterValidator(_filled), AfterValidator(_path)]
DataPath = Annotated[str, Field(max_length=4096), AfterValidator(_filled), AfterValidator(_data_path)]
Secret = Annotated[str, AfterValidator(_filled)]
"""Text that no report or message may repeat."""
Encoding = Annotated[str, AfterValidator(_encoding)]
Colour = Annotated[str, AfterValidator(_colour)]
Day = Annotated[date, BeforeValidator(_day)]
Zone = Annotated[Name, AfterValidator(_zone)]
Flag = Annotated[bool, Field(strict=True), BeforeValidator(to_flag, _FlagAsTyped)]
Number = Annotated[float, AsNumber()]
Cost = Annotated[float, AsNumber(ge=0, le=limits.COUNT)]
Share = Annotated[float, AsNumber(ge=0, le=1)]
OpenShare = Annotated[float, AsNumber(gt=0, lt=1)]
Count = Annotated[int, AsNumber(ge=0, le=limits.COUNT)]
Days = Annotated[float, AsNumber(ge=0, le=36_500)]
