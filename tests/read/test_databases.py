"""Queries on SQLite and, under `make test-all`, on PostgreSQL and any MariaDB."""

import os
import socket
import sqlite3
import sys
import uuid
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
import sqlalchemy

from reportgen.read import nested
from reportgen.read.origins import database

CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}
POSTGRES = os.environ.get("REPORTGEN_TEST_POSTGRES")
needs_postgres = pytest.mark.skipif(not POSTGRES, reason="`make test-all` starts PostgreSQL")
MYSQL = os.environ.get("REPORTGEN_TEST_MYSQL")
needs_mysql = pytest.mark.skipif(not MYSQL, reason="`make test-all` starts MariaDB, where it is installed")


class Server:
    def __init__(self, url):
        self.url, self.table = url, f"ledger_{uuid.uuid4().hex}"
        own_url = url.replace("postgresql:", "postgresql+psycopg:")
        self._engine = sqlalchemy.create_engine(own_url, poolclass=sqlalchemy.NullPool)
        self.run("create table TABLE (id integer, y text, p double precision)")
        self.run("insert into TABLE values (1, 'sick', 0.9), (2, 'well', 0.25)")

    def run(self, statement):
        with self._engine.begin() as connection:
            result = connection.exec_driver_sql(statement.replace("TABLE", self.table))
            return result.all() if result.returns_rows else None

    def dataset(self, query="select * from TABLE order by id", **keys):
        return {"database": self.url, "query": query.replace("TABLE", self.table), **keys}


@pytest.fixture(
    params=[
        "sqlite",
        pytest.param("postgres", marks=needs_postgres),
        pytest.param("mysql", marks=needs_mysql),
    ]
)
def server(request, read):
    return Server({"sqlite": "sqlite:///vault.db", "postgres": POSTGRES, "mysql": MYSQL}[request.param])


@pytest.fixture
def postgres(read):
    return Server(POSTGRES)


@pytest.mark.parametrize(
    "query",
    [
        "select * from TABLE order by id",
        "-- today's rows\nselect y as \"Y \", p from TABLE where y like '%%l' or y like 's%' order by id;\n",
        "with t as (select * from TABLE where y != ':name') select y, p, p from t order by id",
    ],
)
def test_a_query_is_sent_as_it_was_typed(read, server, query):
    assert read.columns(server.dataset(query)) == CLEAN


def test_batches_may_differ_in_type_and_faults_keep_their_row(read, server, monkeypatch, small_chunks):
    monkeypatch.setattr(database, "BATCH_ROWS", 2)
    server.run("insert into TABLE values (3, 'well', 1), (4, 'well', 0), (5, 'well', null), (6, null, null)")

    assert read.columns(server.dataset(), missing="drop")["m"] == [0.9, 0.25, 1, 0]
    assert 'the query of "test": row 5: column "p" has a missing' in "".join(read.problems(server.dataset()))


def test_the_hash_is_of_the_rows_that_were_read(read, server):
    def source(query):
        return read.inputs(server.dataset(query)).tables["test"].sources[0]

    first = source("select * from TABLE order by id")
    assert source("select p, y from TABLE order by id") == first
    assert (first.rows, len(first.sha256)) == (2, 64)
    server.run("update TABLE set p = 0.26 where id = 2")
    assert source("select * from TABLE order by id").sha256 != first.sha256


@pytest.mark.parametrize(
    "query",
    [
        "drop table TABLE",
        "delete from TABLE returning y, p",
        "select * from TABLE; delete from TABLE; commit",
    ],
)
def test_nothing_is_ever_written(read, server, query):
    assert "the query failed" in read.problem(server.dataset(query))
    assert len(server.run("select * from TABLE")) == 2


@pytest.mark.parametrize(
    "query",
    [
        "select y, p from payroll",
        "select y, payroll from TABLE",
        "select y, p from TABLE where payroll payroll",
        "select y, p from TABLE where y = 'payroll",
        "select payroll(y), p from TABLE",
    ],
)
def test_a_failed_query_is_not_repeated_in_the_message(read, server, query):
    problem = read.problem(server.dataset(query))

    assert "the query failed" in problem
    assert "payroll" not in problem
    assert server.table not in problem


def test_no_rows_and_absent_columns(read, server):
    assert "there are no rows" in read.problem(server.dataset("select * from TABLE where id < 0"))
    assert 'Did you mean "pp"?' in read.problem(server.dataset("select y, p as pp from TABLE"))


def test_a_query_joins_with_a_file(read, server):
    dataset = server.dataset("select id, y from TABLE order by id", key="id")

    assert read.columns({**dataset, "join": read.file("id,p\n2,0.25\n1,0.9\n")}) == CLEAN


def test_a_pattern_finds_a_querys_columns(read, server):
    dataset = server.dataset("select y, p as p_sick, 1 - p as p_well from TABLE order by id")

    assert read.columns(dataset, models={"m": {"scores": "p_{class}"}}) == CLEAN


def test_the_url_comes_from_the_environment(read, server, monkeypatch):
    dataset = server.dataset(database="${WAREHOUSE}")
    monkeypatch.delenv("WAREHOUSE", raising=False)
    assert "WAREHOUSE is not set" in read.problem(dataset)

    monkeypatch.setenv("WAREHOUSE", server.url.replace("postgresql:", "postgres:"))
    assert read.columns(dataset) == CLEAN


def test_an_absent_sqlite_file_is_not_made(read):
    assert "no such database file" in read.problem({"database": "sqlite:///vault.db", "query": "select 1"})
    assert not Path("vault.db").exists()


@pytest.mark.parametrize("url", ["hunter2", "sqlite://me:hunter2@/", "sqlite://me:x@hunter2@127.0.0.1/"])
def test_a_faulty_url_is_not_repeated(read, url):
    problem = read.problem({"database": url, "query": "select 1"})

    assert "URL" in problem
    assert "hunter2" not in problem


@pytest.mark.parametrize(
    ("module", "url", "command"),
    [
        ("sqlalchemy", "sqlite://", 'pip install ".[sql]"'),
        ("pymysql", "mysql+pymysql://127.0.0.1/", "pip install pymysql"),
    ],
)
def test_a_missing_driver_is_named_with_its_command(read, monkeypatch, module, url, command):
    monkeypatch.setitem(sys.modules, module, None)

    assert command in read.problem({"database": url, "query": "select 1"})


def test_an_unreachable_server(read):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://alice:hunter2@127.0.0.1:{deaf.getsockname()[1]}/payroll"
        problem = read.problem({"database": url, "query": "select 1"})

    assert "cannot connect to the database" in problem
    assert "refused" in problem
    assert not any(secret in problem for secret in ("alice", "hunter2", "127.0.0.1", "payroll"))


def test_a_report_and_its_history_hold_neither_url_nor_query(project, drawn):
    with closing(sqlite3.connect("vault.db")) as connection, connection:
        connection.execute("create table payroll as select 'fraud' outcome, 0.9 p union select 'legit', 0.1")
    dataset = '{database: "sqlite:///../vault.db", query: "select * from payroll"}'
    spec = project.spec("specs/live.yaml", data=dataset, more="history: true\n")
    assert project.run("build", spec).status == 0
    report = project.snapshot("out/live")

    with closing(sqlite3.connect("vault.db")) as connection, connection:
        connection.execute("drop table payroll")
    failed = project.run("build", spec)

    assert failed.status == 2
    assert project.snapshot("out/live")["results.json"] == report["results.json"]
    written = b"".join([*project.snapshot("out").values(), *project.snapshot("specs/history").values()])
    assert not any(secret in written + failed.err.encode() for secret in (b"vault", b"payroll"))


def test_paths_into_json(read, server, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROWS", 2)
    server.run(f"alter table TABLE add reply {'jsonb' if server.url == POSTGRES else 'json'}")
    server.run("""update TABLE set reply = '{"probs": {"sick": 0.9, "well": 0.1}}' where id = 1""")
    server.run("""update TABLE set reply = '{"probs": {"well": 0.75, "sick": 0.25}}' where id = 2""")
    assert read.columns(server.dataset(), models={"m": {"scores": "reply.probs.{class}"}}) == CLEAN
    assert '"reply.probs.well"' in read.problem(server.dataset(), slices="reply.tier")

    monkeypatch.setattr(nested, "ROWS_LISTED", 1)
    server.run("""insert into TABLE values (3, 'well', 0, '{"tags": [{"tier": "gold"}]}')""")
    columns = read.columns(server.dataset(), slices="reply.tags[0].tier")
    assert columns["reply.tags[0].tier"] == ["(blank)", "(blank)", "gold"]


def test_duckdbs_float_is_not_widened(read):
    query = """
        select y, p::float as p, {'q': [p::float]} as nested
        from (values ('sick', 0.3), ('well', 0.1)) t(y, p)
    """
    dataset = {"database": "duckdb:///:memory:", "query": query}
    (chunk,) = read.inputs(dataset, models={"m": "p", "n": "nested.q[0]"}).tables["test"].chunks

    assert [list(map(str, chunk.scores[model])) for model in "mn"] == [["0.3", "0.1"]] * 2


def test_a_duckdb_file_is_never_written(read):
    with duckdb.connect("d.duckdb") as connection:
        connection.execute("create table t as select 'sick' as y, 0.5 as p")
    dataset = {"database": "duckdb:///d.duckdb", "query": "drop table t; commit"}

    assert "the query failed" in read.problem(dataset)
    assert read.columns(dataset | {"query": "from t"})["m"] == [0.5]


@needs_mysql
def test_mysql_types(read):
    server = Server(MYSQL)
    server.run("alter table TABLE add is_sick bit(1), add single float, add exact decimal(9, 3)")
    server.run("update TABLE set is_sick = (y = 'sick'), single = p, exact = p")
    models = {"single": "single", "exact": "exact"}
    columns = read.columns(server.dataset(), label="is_sick", positive_class=1, models=models)

    assert columns == {"label": [1, 0], "single": CLEAN["m"], "exact": CLEAN["m"]}


@needs_mysql
@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("select y, p from payroll", "Table '…' doesn't exist"),
        ("select y, payroll from TABLE", "Unknown column '…'"),
        ("select y, p from TABLE where 'a' 'b' payroll 'c'", "You have an error in your SQL syntax"),
    ],
)
def test_mysql_says_why_a_query_failed(read, query, reason):
    assert reason in read.problem(Server(MYSQL).dataset(query))


@needs_postgres
def test_postgresqls_lists_of_decimals(read, postgres):
    dataset = postgres.dataset("select y, array[1 - p, p]::numeric[] as list from TABLE order by id")

    assert read.columns(dataset, models={"m": {"scores": "list", "order": ["well", "sick"]}}) == CLEAN


@needs_postgres
def test_postgresql_types(read, postgres):
    query = """
        select y = 'sick' as y, array[1 - p, p] as list, p::numeric(38, 9) as p, p::real as single,
            (id - 1)::numeric(9, 3) as grade, gen_random_uuid() as person,
            timestamptz '2026-03-31 23:30-02' + (id - 1) * interval '1 day' as at
        from TABLE order by id
    """
    models = {"m": "p", "single": "single", "list": {"scores": "list", "order": [False, True]}}
    keys = {"positive_class": True, "models": models, "slices": "grade", "cluster": "person"}
    columns = read.columns(postgres.dataset(query), **keys)
    table = read.inputs(postgres.dataset(query), **keys, time={"column": "at", "by": "day"}).tables["test"]

    assert columns["m"] == columns["single"] == columns["list"] == CLEAN["m"]
    assert (columns["label"], columns["grade"]) == ([1, 0], ["0", "1"])
    assert table.chunks[0].day.astype("M8[D]").astype(str).tolist() == ["2026-04-01", "2026-04-02"]


@needs_postgres
def test_a_password_from_the_environment_may_hold_any_character(read, postgres, monkeypatch):
    postgres.run("create role TABLE login password 'p@ss/w:rd#'; grant select on TABLE to TABLE")
    url = f"postgresql://{postgres.table}:${{PASSWORD}}@{postgres.url.partition('@')[2]}"

    monkeypatch.setenv("PASSWORD", "p@ss/w:rd#")
    assert read.columns(postgres.dataset(database=url)) == CLEAN

    monkeypatch.setenv("PASSWORD", "hunter2")
    problem = read.problem(postgres.dataset(database=url))
    assert "password authentication failed" in problem
    assert "hunter2" not in problem


@needs_postgres
def test_a_connection_that_is_lost_halfway(read, postgres, monkeypatch, caplog):
    monkeypatch.setattr(database, "BATCH_ROWS", 100)
    query = """
        select 'sick' as y,
            case when n = 950 then pg_terminate_backend(pg_backend_pid())::int else 0.5 end as p
        from generate_series(1, 2000) n
    """

    assert "the connection to the database was lost after" in read.problem(postgres.dataset(query))
    assert not caplog.records


@needs_postgres
def test_an_error_halfway_shows_no_cell(read, postgres):
    problem = read.problem(postgres.dataset("select y, y::float as p from TABLE"))

    assert "invalid input syntax" in problem
    assert "sick" not in problem
