"""Arrow's and NumPy's data, in files and in Python, and the types that columns may have."""

import datetime
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

COLUMNS = {"y": ["sick", "well"], "p": [0.9, 0.25]}
CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}
PROBABILITIES = np.array([[0.1, 0.9], [0.75, 0.25]])
LISTED = {"models": {"m": {"scores": "p", "order": ["well", "sick"]}}}


def given(data, **keys):
    return {"path": data, **keys}


@pytest.mark.parametrize(
    "make",
    [
        pa.table,
        pa.record_batch,
        lambda columns: pa.table(columns).to_reader(1),
        pl.DataFrame,
        lambda columns: pl.DataFrame(columns).cast({"y": pl.Categorical, "p": pl.Decimal(9, 3)}),
        lambda columns: duckdb.from_arrow(pa.table(columns)),
        lambda _: duckdb.sql("from (values ('sick', 0.9), ('well', 0.25)) t(y, p)"),
        lambda columns: {name: np.array(values) for name, values in columns.items()},
        lambda columns: {name: pl.Series(values) for name, values in columns.items()},
        lambda columns: {"y": pd.Series(columns["y"], [7, 3]), "p": np.array([[0.9], [0.25]], ">f8")},
        lambda columns: {"y": pd.Categorical(columns["y"]), "p": list(np.array(columns["p"])), "unused": [3]},
        dict,
    ],
)
def test_python_objects(read, make):
    assert read.columns(given(make(COLUMNS))) == CLEAN


def test_two_datasets_of_one_duckdb_connection(read):
    connection = duckdb.connect()
    query = "select 'sick' as y, {} as p from range(3)"
    datasets = {name: given(connection.sql(query.format(p))) for name, p in (("a", 0.5), ("b", 0.25))}
    tables = read.inputs(None, datasets=datasets).tables

    assert [tables[name].chunks[0].scores["m"].tolist() for name in "ab"] == [[0.5] * 3, [0.25] * 3]


@pytest.mark.parametrize(
    "scores",
    [
        PROBABILITIES,
        np.asfortranarray(PROBABILITIES),
        PROBABILITIES.tolist(),
        list(PROBABILITIES),
        pd.DataFrame(PROBABILITIES),
    ],
)
def test_predict_proba_goes_straight_in(read, scores):
    assert read.columns(given({"y": COLUMNS["y"], "p": scores}), **LISTED) == CLEAN


def test_a_stream_serves_a_pattern_and_then_the_rows(read):
    table = pa.table({"y": COLUMNS["y"], "p_well": [0.1, 0.75], "p_sick": COLUMNS["p"]})

    assert read.columns(given(table.to_reader()), models={"m": {"scores": "p_{class}"}}) == CLEAN


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([0.9], '"y" has 2 and "p" has 1'),
        (np.zeros((2, 2, 2)), "has the shape (2, 2, 2)"),
        (np.array(0.5), "has the shape ()"),
        (np.ma.masked_equal([0.9, -1], -1), 'row 2: column "p" has a missing value'),
        (pd.Series([0.25, 0.9], [1, 0]), "the same index in different orders"),
    ],
)
def test_faulty_arrays(read, scores, words):
    assert words in read.problem(given({"y": pd.Series(COLUMNS["y"]), "p": scores}))


def test_a_streams_faults_have_their_row(read, small_chunks):
    table = pa.table({"y": ["sick"] * 10, "p": [0.5] * 9 + [None]})

    assert read.problem(given(table.to_reader(3))).startswith('DataFrame "test": row 10: ')


def test_numpy_files(read):
    np.savez_compressed("d.npz", y=COLUMNS["y"], p=PROBABILITIES, history=np.arange(7))
    np.save("plain.npy", [[1, 0.9], [0, 0.25]])
    np.save("fields.npy", np.array([("sick", 0.9), ("well", 0.25)], [("y", "S4"), ("p", float)]))

    assert read.columns("d.npz", **LISTED) == read.columns("fields.npy") == CLEAN
    assert read.columns(given("plain.npy", columns=["y", "p"]), positive_class=1) == CLEAN
    assert "`columns`" in read.problem("plain.npy")
    assert "gives 3 names, but the rows have 2" in read.problem(given("plain.npy", columns=["id", "y", "p"]))
    assert "names its columns itself" in read.problem(given("d.npz", columns=["p", "y"]))


def test_pickled_objects_are_never_loaded(read):
    np.savez("d.npz", y=np.array(COLUMNS["y"], object), p=COLUMNS["p"])

    assert "pickled Python objects" in read.problem("d.npz")


def test_feather_files_and_streams(read):
    table = pa.table({"note": ["a", "b"], **COLUMNS})
    pyarrow.feather.write_feather(table, "d.feather", chunksize=1)
    pl.from_arrow(table).write_ipc_stream("d.arrow")

    assert read.columns("d.feather") == read.columns("d.arrow") == CLEAN


@pytest.mark.parametrize("name", ["d.feather", "d.npz", "d.npy", "d.parquet"])
def test_a_file_that_is_cut_short(read, name, tmp_path):
    frame = pd.DataFrame(COLUMNS)
    frame.to_feather("d.feather"), frame.to_parquet("d.parquet")
    np.savez("d.npz", **COLUMNS), np.save("d.npy", np.zeros(9, [("y", int), ("p", float)]))
    read.file((tmp_path / name).read_bytes()[:-20], name)

    assert "damaged or cut short" in read.problem(name)


def test_a_parquet_page_that_fails_its_checksum(read, tmp_path):
    pq.write_table(pa.table(COLUMNS), "d.parquet", compression=None, write_page_checksum=True)
    content = (tmp_path / "d.parquet").read_bytes()

    assert "checksum" in read.problem(
        read.file(content.replace(np.float64(0.9).tobytes(), np.float64(0.1).tobytes(), 1), "d.parquet")
    )


@pytest.fixture(params=["frame", "parquet", "feather", "arrow"])
def handed_over(request, read):
    def hand_over(frame):
        if request.param in ("frame", "arrow"):
            return given(frame if request.param == "frame" else pa.table(frame))
        getattr(frame, f"to_{request.param}")(f"d.{request.param}")
        return f"d.{request.param}"

    return hand_over


def test_pandas_types_read_as_pandas_shows_them(read, handed_over):
    slices = {
        "month": pd.PeriodIndex(["2026-01", None], freq="M"),
        "quarter": pd.PeriodIndex(["2026Q3", None], freq="Q"),
        "band": pd.arrays.IntervalArray.from_tuples([(0.5, 10.0), None], closed="left"),
        "amount": [Decimal("0E-9"), None],
        "price": [Decimal("120.50"), None],
    }
    columns = read.columns(handed_over(pd.DataFrame(COLUMNS | slices)), slices=list(slices))

    assert [columns[name][0] for name in slices] == ["2026-01", "2026Q3", "[0.5, 10.0)", "0", "120.5"]
    assert {columns[name][1] for name in slices} == {"(blank)"}


@pytest.mark.parametrize(
    ("categories", "ordered", "shown"),
    [
        (["low", "high"], True, ["low", "high"]),
        (["low", "high"], False, ["low", "high"]),
        (["grade 10", "grade 2"], False, ["grade 2", "grade 10"]),
    ],
)
def test_a_categorical_keeps_an_order_of_its_own(read, handed_over, categories, ordered, shown):
    frame = pd.DataFrame(COLUMNS | {"s": pd.Categorical(categories[::-1], categories, ordered)})

    assert read.inputs(handed_over(frame), slices="s").tables["test"].slice_values["s"] == shown


@pytest.mark.parametrize(
    "indexed",
    [
        lambda frame: frame.set_index(["s", "y"], drop=False).drop(columns="s"),
        lambda frame: frame.drop(columns="s").set_index(pd.RangeIndex(5, 9, 2, name="s")),
    ],
)
@pytest.mark.parametrize("save", [False, True])
def test_an_index_counts_as_a_column(read, indexed, save):
    frame = indexed(pd.DataFrame(COLUMNS | {"s": [5, 7]}))
    dataset = read.file(frame.to_parquet(), "d.parquet") if save else frame

    assert read.columns(dataset, slices="s") == {**CLEAN, "s": ["5", "7"]}


@pytest.mark.parametrize("kind", ["decimal32", "decimal64", "decimal128", "decimal256"])
def test_decimals_of_every_width(read, kind):
    if not hasattr(pa, kind):
        pytest.skip("this pyarrow lacks the type")
    columns = {"y": [Decimal(1), Decimal(0)], "p": [Decimal("0.9"), Decimal("0.25")]}
    table = pa.table({name: pa.array(cells, getattr(pa, kind)(9, 8)) for name, cells in columns.items()})

    assert read.columns(given(table), positive_class=1, negative_class=0) == CLEAN


def test_times_and_identifiers_of_other_libraries(read):
    zone = datetime.timezone(datetime.timedelta(hours=-2))
    times = [datetime.datetime(2026, 3, day, 23, 30, tzinfo=zone) for day in (30, 31)]
    people = [uuid.UUID(int=1), uuid.UUID(int=2)]
    as_text = read.columns(given(COLUMNS | {"c": list(map(str, people))}), cluster="c")
    typed = pa.table(COLUMNS | {"c": pa.array([person.bytes for person in people], pa.uuid())})
    assert read.columns(given(typed), cluster="c") == as_text

    for at in (times, pl.Series(times), np.array(["2026-03-31T01", "2026-04-01T01"], "M8[ns]")):
        table = read.inputs(given(COLUMNS | {"at": at}), time={"column": "at", "by": "day"}).tables["test"]
        assert table.chunks[0].day.astype("M8[D]").astype(str).tolist() == ["2026-03-31", "2026-04-01"]


def test_a_column_that_occurs_twice_must_agree(read):
    def saved(twin):
        pq.write_table(pa.table([COLUMNS["p"], COLUMNS["y"], twin], ["p", "y", "p"]), "d.parquet")
        return "d.parquet"

    frame = pd.DataFrame(COLUMNS)
    assert read.columns(saved(COLUMNS["p"])) == read.columns(pd.concat([frame, frame], axis=1)) == CLEAN
    assert "columns 1 and 3" in read.problem(saved([0.9, 0.3]))


def test_parquet_text_that_is_not_utf_8(read):
    labels = pa.array([b"sick", "genesen ä".encode("cp1252")]).view(pa.string())
    pq.write_table(pa.table(COLUMNS | {"y": labels}), "d.parquet")

    assert "damaged" in read.problem("d.parquet")


def test_batches_whose_dictionaries_hold_a_null(read):
    pieces = [pa.array([name, None]).dictionary_encode("encode") for name in "ab"]
    table = pa.concat_tables(pa.table(COLUMNS | {"s": piece}) for piece in pieces)

    assert read.columns(given(table), slices="s")["s"] == ["a", "(blank)", "b", "(blank)"]
