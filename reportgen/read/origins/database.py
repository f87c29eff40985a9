"""Rows from a query, through SQLAlchemy. No message may hold the URL, a password or the query."""

import itertools
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from reportgen.problems import InputError, Problem
from reportgen.read.header import Selection, select_columns
from reportgen.read.libraries import import_extra, refusing
from reportgen.read.origins.streams import Columns, Lookahead, StreamOrigin
from reportgen.read.partitions import Request
from reportgen.spec.document import path_from
from reportgen.spec.names import printable, quoted
from reportgen.workers import Workers

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, CursorResult, Engine

BATCH_ROWS = 1 << 14

_MYSQL = ("mysql", "mariadb")
# The type code of BIT columns, which most of its drivers give as bytes.
_MYSQL_BIT = 16
_VARIABLE = re.compile(r"\$\{(\w+)\}")
# By dialect, or by driver's module: what to install.
_PACKAGES = {
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "cx_Oracle": "cx-Oracle",
    "snowflake": "snowflake-sqlalchemy",
    "bigquery": "sqlalchemy-bigquery",
    "databricks": "databricks-sqlalchemy",
    "redshift": "sqlalchemy-redshift",
    "duckdb": "duckdb-engine",
    "trino": '"trino[sqlalchemy]"',
    **{name: name for name in ("pymysql", "pyodbc", "pymssql", "oracledb", "pg8000", "mariadb")},
}
# A scheduled build must not wait for ever on a server that has gone silent. In seconds.
_POSTGRES_PATIENCE = {"connect_timeout": 30, "keepalives_idle": 60, "keepalives_interval": 10}
# Words of a server's message that tell nothing about a query, though it may have them too.
_PLAIN_WORD = re.compile(
    "a|an|and|as|at|be|by|column|database|does|end|exist|file|for|from|function|group|in|into|is|no|not|null"
    "|of|on|only|open|or|order|read|select|server|table|the|to|type|user|value|values|with|zero"
)


class QueryOrigin(StreamOrigin):
    title = "Database query"
    is_hashed = True

    def __init__(
        self, written: str, query: str, base: Path, dataset: str, request: Request, workers: Workers
    ) -> None:
        super().__init__(f"the query of {quoted(dataset)}", request, workers)
        self._sqlalchemy = import_extra("sqlalchemy", "sql", "a database")
        self._query = query
        self._url = self._settle(self._parse(_with_variables(written)), base)
        self._engine = self._make_engine()

    def read_header(self) -> Sequence[str]:
        with self._result() as result:
            return self._select_among(result)[0].header

    def _read(self) -> Iterator[Columns]:
        with self._result() as result:
            if self._engine.dialect.name == "duckdb":
                # As Python's floats, its FLOAT 0.3 would be above a cut of 0.3.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    reader = result.cursor.to_arrow_reader()
                yield from self._read_batches(reader)
                return
            is_mysql = self._engine.dialect.name in _MYSQL
            bits = {
                p for p, about in enumerate(result.cursor.description) if is_mysql and about[1] == _MYSQL_BIT
            }
            selection, rows = self._select_among(result)
            while batch := list(itertools.islice(rows, BATCH_ROWS)):
                yield selection.pick(len(batch), partial(_column, batch, bits))

    def _select_among(self, result: "CursorResult[Any]") -> tuple[Selection, Iterator[Sequence[Any]]]:
        """The columns, and all the rows, even if some had to be read to find a path."""
        # A batch of SQLAlchemy's own rows would keep the garbage collector busy half the time.
        rows = Lookahead(map(tuple, result))
        selection = select_columns(
            list(result.keys()),
            self.request,
            self.name,
            cells_at=lambda place: map(itemgetter(place), rows.peek()),
        )
        self.header = selection.header
        return selection, rows.take()

    @contextmanager
    def _result(self) -> Iterator["CursorResult[Any]"]:
        """The query's rows, as they arrive, in a transaction that is never committed."""
        with ExitStack() as stack:
            mend = "Check the URL, and that the server is running."
            with refusing(self.name, "cannot connect to the database", mend, self._reason):
                connection = self._engine.connect()
                stack.callback(_abandon, connection)
                self._forbid_writing(connection)
            mend = "Try it in the database's own client, which tells more. It must be one SELECT."
            with refusing(self.name, "the query failed", mend, self._reason), self._watched():
                # As it was typed: a colon or a percent sign is no parameter.
                options = {"stream_results": True, "max_row_buffer": BATCH_ROWS, "no_parameters": True}
                result = connection.exec_driver_sql(self._query, execution_options=options)
                if not result.returns_rows:
                    raise InputError(Problem("the query gives no table", "Write one SELECT.", self.name))
                stack.callback(_abandon, result)
                yield result

    def _forbid_writing(self, connection: "Connection") -> None:
        if self._engine.dialect.name == "sqlite":
            # Python's driver would commit a DROP at once.
            connection.exec_driver_sql("PRAGMA query_only = ON")
        elif self._engine.dialect.name == "postgresql":
            connection.execution_options(postgresql_readonly=True)
        elif self._engine.dialect.name in _MYSQL:
            # The server would commit a DROP at once.
            connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """A connection that is lost is no fault of the query's."""
        try:
            yield
        except self._sqlalchemy.exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            message = (
                f"the connection to the database was lost after {self.rows:,} rows: {self._reason(error)}"
            )
            mend = "Build again. If it happens again, look at the server's log and its time limits."
            raise InputError(Problem(message, mend, self.name)) from None

    def _reason(self, error: Exception) -> str:
        """The driver's first line, without what it quotes and without the words of the URL and the query."""
        cause = getattr(error, "orig", None) or error
        # MySQL's drivers give a number and a sentence.
        is_numbered = len(cause.args) > 1 and isinstance(cause.args[0], int)
        reason, url = str(cause.args[1] if is_numbered else cause), self._url
        options = (value for values in url.normalized_query.values() for value in values)
        secrets = [
            str(part)
            for part in (url.password, url.username, url.host, url.port, url.database, *options)
            if part
        ]
        for secret in sorted(secrets, key=len, reverse=True):
            reason = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "…", reason)
        reason = re.sub(r'"[^"]*("|$)', '"…"', reason.strip().partition("\n")[0])
        # An apostrophe, as in "doesn't", opens no quotation. One may hold quotes, so it runs to the last.
        reason = re.sub(r"(?<!\w)'(.*'(?!\w)|.*)", "'…'", reason)
        private = {
            word for word in re.findall(r"\w+", self._query.lower()) if not _PLAIN_WORD.fullmatch(word)
        }
        reason = re.sub(r"\w+", lambda word: "…" if word[0].lower() in private else word[0], reason)
        return printable(reason, 300) or type(cause).__name__

    def _parse(self, text: str) -> "URL":
        with suppress(self._sqlalchemy.exc.ArgumentError, ValueError):
            url = self._sqlalchemy.make_url(text.strip())
            # The rest of a password would be taken for the host, and sent out to be looked up.
            if "@" not in (url.host or ""):
                return url
        mend = (
            "Write it as SQLAlchemy does: DIALECT://USER:PASSWORD@HOST/NAME. In a password, write @ as %40."
        )
        raise InputError(Problem("this is not a database's URL", mend))

    def _settle(self, url: "URL", base: Path) -> "URL":
        if url.drivername in ("postgres", "postgresql"):
            driver = "psycopg2" if find_spec("psycopg2") and not find_spec("psycopg") else "psycopg"
            return url.set(drivername=f"postgresql+{driver}")
        name = url.database or ":memory:"
        if url.get_backend_name() not in ("sqlite", "duckdb") or name.startswith(
            (":memory:", "file:", "md:")
        ):
            return url
        path = path_from(base, name).absolute()
        # The driver would make an empty one.
        if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
            mend = "After three slashes the path starts from the spec's folder, and after four from the root."
            raise InputError(Problem("there is no such database file", mend))
        return url.set(database=str(path))

    def _make_engine(self) -> "Engine":
        sqlalchemy, url = self._sqlalchemy, self._url
        patience = _POSTGRES_PATIENCE if "+psycopg" in url.drivername else {}
        options = {name: seconds for name, seconds in patience.items() if name not in url.query}
        if url.get_backend_name() == "duckdb" and Path(url.database or "").is_absolute():
            # A query could end in a COMMIT of its own.
            options["read_only"] = True
        try:
            return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)
        except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
            name = (getattr(error, "name", None) or url.get_backend_name()).partition(".")[0]
            mend = (
                f"Run: pip install {_PACKAGES[name]}"
                if name in _PACKAGES
                else "Check how the URL starts, or install it."
            )
            raise InputError(Problem(f"the database driver {quoted(name)} is not installed", mend)) from None
        except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError):
            mend = "See SQLAlchemy's manual for the form that this kind of database takes."
            raise InputError(Problem("the driver does not accept this URL", mend)) from None


def _column(rows: Sequence[Sequence[Any]], bit_places: set[int], place: int) -> list[Any]:
    cells = list(map(itemgetter(place), rows))
    if place in bit_places:
        return [int.from_bytes(cell) if isinstance(cell, bytes) else cell for cell in cells]
    return cells


def _with_variables(written: str) -> str:
    """With each ${NAME} from the environment. A password that is given this way may hold any character."""

    def value(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            raise InputError(
                Problem(f"the environment variable {found[1]} is not set", "Set it before building.")
            )
        is_credential = "://" in written[: found.start()] and "@" in written[found.end() :]
        return quote(os.environ[found[1]], safe="") if is_credential else os.environ[found[1]]

    return _VARIABLE.sub(value, written)


def _abandon(resource: Any) -> None:
    """Closing rolls back. If the server is gone, there is nothing to undo, and the first error says so."""
    with suppress(Exception):
        resource.close()
