"""Reading and its messages are the same when workers in other processes do the work."""

import sqlite3
from contextlib import closing

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pytest
from deltalake import write_deltalake
from distributed import Future, LocalCluster

from reportgen.dask_workers import connect

FRAME = pd.DataFrame({"y": ["sick", "well", "well"] * 10, "p": 0.5, "c": range(30), "s": ["b", "a"] * 15})
KEYS = {"cluster": "c", "slices": "s"}


@pytest.fixture(scope="module")
def cluster():
    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as local, connect(local.scheduler_address) as workers:
        yield workers


def test_rows_stay_on_the_cluster_and_match(read, cluster):
    FRAME[:10].to_csv("a.csv")
    FRAME[10:].to_parquet("b.parquet", row_group_size=5)
    local = read.columns(FRAME, **KEYS)
    read.workers = cluster

    for dataset in ("[ab].*", FRAME, dd.from_pandas(FRAME, npartitions=4)):
        assert read.columns(dataset, **KEYS) == local
    assert all(isinstance(chunk, Future) for chunk in read.inputs("[ab].*").tables["test"].chunks)


def test_queries_tables_and_joins(read, cluster):
    with closing(sqlite3.connect("d.db")) as connection:
        FRAME.to_sql("scored", connection)
    write_deltalake("table", FRAME)
    FRAME[["c", "y", "s"]].to_feather("labels.feather")
    FRAME[["c", "p"]][::-1].to_json("scores.json", orient="records")
    query = {"database": "sqlite:///d.db", "query": "select * from scored"}
    joined = {"path": "labels.feather", "join": "scores.json", "key": "c"}
    local = read.columns(FRAME, **KEYS)
    read.workers = cluster

    for dataset in (query, "table", joined, pa.table(FRAME)):
        assert read.columns(dataset, **KEYS) == local


def test_faults_have_their_file_and_line(read, cluster):
    read.workers = cluster
    read.file("y,p\nsick,1\nwell,0\nwell,0\n", "in/a.csv")
    read.file("y,p\n\nsick,x\nthird,0\n", "in/b.csv")
    gappy = dd.from_pandas(FRAME.assign(p=FRAME.p.mask(FRAME.c == 17)), npartitions=2)

    assert [problem[:11] for problem in read.problems("in/*")] == ["in/b.csv:3:", "in/b.csv:4:"]
    assert read.problem(gappy).startswith('DataFrame "test", partition 1: iloc[2]: ')


def test_a_key_that_two_partitions_share(read, cluster):
    read.workers = cluster
    doubled = dd.from_pandas(FRAME.assign(c=FRAME.c.replace(27, 4)), npartitions=3)

    assert len(read.columns({"path": dd.from_pandas(FRAME, npartitions=3), "key": "c"})["m"]) == 30
    assert read.problem({"path": doubled, "key": "c"}).startswith(
        'DataFrame "test", partition 2: iloc[7]: the key "4" in column "c" is repeated from iloc[4] of '
    )
