"""Paths into nested data, from every source that can hold it."""

import functools
import json
import operator

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reportgen.dask_workers import ThreadWorkers
from reportgen.read import nested

CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}
RECORDS = [
    {
        "case": {"y": "sick"},
        "reply": {"choices": [{"p": 0.5}, {"p": 0.9}], "probs": {"sick": 0.9, "well": 0.1}},
    },
    {"case": {"y": "well"}, "reply": {"choices": [{"p": 0.25}], "probs": {"sick": 0.25, "well": 0.75}}},
]
TABLE = pa.Table.from_pylist(RECORDS)
AS_TEXT = [{key: json.dumps(value) for key, value in record.items()} for record in RECORDS]


def lines(records):
    return "\n".join(map(json.dumps, records))


def written(write, name):
    write(name)
    return name


SOURCES = {
    "json lines": lambda read: read.file(lines(RECORDS), "d.jsonl"),
    "json array": lambda read: read.file(json.dumps(RECORDS), "d.json"),
    "json within json": lambda read: read.file(lines(AS_TEXT), "d.jsonl"),
    "parquet": lambda read: written(lambda name: pq.write_table(TABLE, name), "d.parquet"),
    "feather": lambda read: written(lambda name: pyarrow.feather.write_feather(TABLE, name), "d.feather"),
    "delta": lambda read: written(lambda name: write_deltalake(name, TABLE), "t"),
    "pandas": lambda read: pd.DataFrame(RECORDS),
    "pandas from parquet": lambda read: TABLE.to_pandas(),
    "pandas with arrow": lambda read: TABLE.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas with text": lambda read: pd.DataFrame(AS_TEXT),
    "polars": lambda read: pl.DataFrame(RECORDS),
    "duckdb": lambda read: duckdb.from_arrow(TABLE),
    "stream": lambda read: TABLE.to_reader(1),
    "series": lambda read: pl.DataFrame(RECORDS).to_dict(),
    "lists": lambda read: TABLE.to_pydict(),
}


@pytest.fixture(params=SOURCES)
def source(request, read):
    return {"path": SOURCES[request.param](read)}


@pytest.mark.parametrize("model", ["Reply.Choices[-1].p", {"scores": "reply.probs.{class}"}])
def test_a_column_may_be_a_path(read, source, model):
    assert read.columns(source, label="case.y", models={"m": model}) == CLEAN


def test_a_missing_columns_message_lists_the_paths(read, source):
    problem = read.problem(source, models={"m": "reply.probs.sick"})

    assert 'there is no column "y"' in problem
    assert 'Did you mean "case.y"?' in problem
    assert '"reply.choices[0].p"' in problem


def test_a_slip_in_a_path_is_no_blank_column(read, source):
    problem = read.problem(source, label="case.y", models={"m": "reply.probs.sick"}, slices="case.regoin")

    assert 'there is no column "case.regoin"' in problem


def test_a_row_without_the_path_has_a_missing_value(read, source):
    problem = read.problem(source, label="case.y", models={"m": "reply.choices[1].p"})

    assert 'column "reply.choices[1].p" has a missing value' in problem


def test_a_dask_frame(read):
    frame = dd.from_pandas(pd.DataFrame(AS_TEXT), npartitions=2)
    read.workers = ThreadWorkers()
    assert read.columns(frame, label="case.y", models={"m": "reply.probs.sick"}) == CLEAN


def test_a_column_of_that_very_name_comes_first(read):
    records = [{"y": "sick", "a.b": 0.9, "a": {"b": 0}}, {"y": "well", "a.b": 0.25, "a": {"b": 1}}]

    assert read.columns(read.file(lines(records), "d.jsonl"), models={"m": "a.b"}) == CLEAN


def test_keys_may_hold_dots_and_brackets_and_vary_in_case(read):
    records = [
        {"y": "sick", "a": {"v1.5 [new]": {"p": 0.9}}},
        {"y": "well", "A": {"V1.5 [new]": {"P": 0.25}}},
    ]

    assert read.columns(read.file(lines(records), "d.jsonl"), models={"m": "a.v1.5 [new].p"}) == CLEAN


def test_a_parquet_map_keeps_its_precision(read):
    probs = pa.array([{"sick": 0.3}, {"well": 0.9, "sick": 0.1}], pa.map_(pa.string(), pa.float32()))
    pq.write_table(pa.table({"y": ["sick", "well"], "probs": probs}), "d.parquet")
    (chunk,) = read.inputs("d.parquet", models={"m": "probs.sick"}).tables["test"].chunks

    assert chunk.scores["m"].tolist() == np.array([0.3, 0.1], np.float32).tolist()
    assert chunk.scores["m"].dtype == np.float32
    assert '"probs.sick", "probs.well"' in read.problem("d.parquet", models={"m": "probs.ill"})


def test_an_item_of_a_list_of_scores(read):
    arrays = {"y": ["sick", "well"], "p": np.array([[0.1, 0.9], [0.75, 0.25]])}

    assert read.columns({"path": arrays}, models={"m": "p[1]"}) == CLEAN


@pytest.mark.parametrize("name", ["d.jsonl", "d.json"])
def test_a_path_that_only_a_late_row_has(read, name):
    records = [{"y": "well", "p": 0, "about": {}}] * (nested.ROWS_LISTED + 200)
    records += [{"y": "sick", "p": 1, "about": {"tags": ["gold"]}}]
    path = read.file(lines(records) if name == "d.jsonl" else json.dumps(records), name)

    assert read.columns(path, slices="about.tags[0]")["about.tags[0]"][-2:] == ["(blank)", "gold"]


def test_two_logs_of_one_shape_are_joined_by_renaming_a_path(read):
    read.file(
        lines({"id": i, "y": y, "out": {"p": p}} for i, y, p in [(1, "sick", 0.9), (2, "well", 0.25)]),
        "a.jsonl",
    )
    read.file(lines({"id": i, "out": {"p": p}} for i, p in [(2, 0.1), (1, 0.6)]), "b.jsonl")
    dataset = {"path": "a.jsonl", "key": "id", "join": {"path": "b.jsonl", "rename": {"out.p": "rival"}}}

    assert read.columns(dataset, models={"m": "out.p", "n": "rival"}) == {**CLEAN, "n": [0.6, 0.1]}


def test_rows_by_their_ids_and_files_of_one_row(read):
    read.file(json.dumps(dict(zip("ab", RECORDS, strict=True))), "by_id.json")
    for number, record in enumerate(RECORDS):
        read.file(json.dumps(record), f"{number}.jsonl")

    for path in ("by_id.json", "*.jsonl"):
        assert read.columns(path, label="case.y", models={"m": "reply.probs.sick"}) == CLEAN


LOG = {"version": 2, "results": {"samples": [{"y": "sick", "p": 0.9}, {"y": "well", "p": 0.25}]}}


@pytest.mark.parametrize("indent", [None, 1])
def test_rows_within_a_document(read, indent):
    path = read.file(json.dumps(LOG, indent=indent), "log.json")

    assert read.columns({"path": path, "rows": "results.samples"}) == CLEAN
    assert "`rows: results.samples`" in read.problem(path)
    for rows in ("results.sample", "version"):
        problem = read.problem({"path": path, "rows": rows})
        assert f'no list of objects at "{rows}"' in problem
        assert "`rows: results.samples`" in problem


def test_rows_apply_to_a_json_document_alone(read):
    read.file(json.dumps({"runs": [{"items": [{"id": 1, "p": 0.9}, {"id": 2, "p": 0.25}]}]}), "log.json")
    dataset = {
        "path": "log.json",
        "rows": "runs[0].items",
        "key": "id",
        "join": read.file("id,y\n1,sick\n2,well"),
    }

    assert read.columns(dataset) == CLEAN
    assert "`rows` is for JSON" in read.problem({"path": "d.csv", "rows": "samples"})
    assert "leave out `rows`" in read.problem({"path": read.file(lines(RECORDS), "d.jsonl"), "rows": "reply"})


def value_at(record, steps):
    try:
        return functools.reduce(operator.getitem, steps, record)
    except (KeyError, IndexError, TypeError):
        return None


LEAVES = st.sampled_from(["x", "y", None])
ITEMS = st.none() | st.fixed_dictionaries({}, optional={"t": LEAVES, "other": st.integers(0, 9)})
REPLIES = st.none() | st.fixed_dictionaries({}, optional={"items": st.none() | st.lists(ITEMS, max_size=3)})


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(replies=st.lists(REPLIES, max_size=6), position=st.sampled_from([0, 1, -1]))
def test_ragged_logs_read_as_indexing_them_does(read, replies, position):
    replies = [*replies, {"items": [{"t": "x"}, {"t": "y"}]}]
    records = [{"y": "sick", "p": 0.5, "reply": reply} for reply in replies]
    expected = [value_at(reply, ("items", position, "t")) or "(blank)" for reply in replies]
    path = f"reply.items[{position}].t"

    for dataset in (
        read.file(lines(records), "d.jsonl"),
        pa.Table.from_pylist(records),
        pd.DataFrame(records),
    ):
        assert read.columns({"path": dataset}, slices=path)[path] == expected
