"""Generated tables give back exactly what went in; damaged ones do that or are refused."""

import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reportgen.problems import InputError

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["sick", " SICK", "well", "Well "]),
        st.floats(0, 1),
        st.text(' \n\r\t",;|aé#\\', max_size=5),
    ),
    min_size=1,
    max_size=12,
)
KEYS = {"negative_class": "well"}


def expected(rows):
    return {"label": [int("sick" in y.lower()) for y, _, _ in rows], "m": [p for _, p, _ in rows]}


@st.composite
def delimited(draw, rows):
    """The rows as some spreadsheet might save them, and the line on which each starts."""
    separator, end = draw(st.sampled_from(",;\t|")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    mark, order = draw(st.sampled_from(".,")), draw(st.permutations(range(3)))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    text = draw(st.sampled_from(["", "\ufeff", f"Scores, March{end}{end}"]))
    lines = []
    for cells in [("Y", " p", "note"), *((y, repr(p).replace(".", mark), note) for y, p, note in rows)]:
        lines.append(len((text + "x").encode().splitlines()))
        row = io.StringIO()
        csv.writer(row, delimiter=separator, quoting=quoting).writerow([cells[place] for place in order])
        text += row.getvalue()[:-2] + end + draw(st.sampled_from(["", "", end, separator * 2 + end]))
    return text, lines[1:]


@SEEDED
@given(rows=ROWS, data=st.data())
def test_delimited_text(read, small_chunks, rows, data):
    text, _ = data.draw(delimited(rows))

    assert read.columns(read.file(text), **KEYS) == expected(rows)


@SEEDED
@given(rows=ROWS, data=st.data())
def test_a_fault_is_found_on_its_line(read, small_chunks, rows, data):
    row = data.draw(st.integers(0, len(rows) - 1))
    rows[row] = data.draw(st.sampled_from([("NA", 0.5, ""), ("third", 0.5, ""), ("sick", float("inf"), "")]))
    rows.append(("sick", 0.5, ""))
    text, lines = data.draw(delimited(rows))

    assert read.problem(read.file(text), **KEYS).startswith(f"d.csv:{lines[row]}: ")


@settings(SEEDED, max_examples=25)
@given(rows=ROWS)
def test_every_other_format(read, small_chunks, rows):
    frame = pd.DataFrame(rows, columns=["y", "p", "note"])
    frame.to_parquet("d.parquet", row_group_size=3)
    read.file("\n".join(map(json.dumps, frame.to_dict("records"))), "d.jsonl")

    for dataset in (frame, "d.parquet", "d.jsonl"):
        assert read.columns(dataset, **KEYS) == expected(rows)


@pytest.mark.parametrize("name", ["d.csv", "d.csv.gz", "d.jsonl", "d.parquet", "d.xlsx"])
@settings(SEEDED, max_examples=60)
@given(place=st.floats(0, 1), removed=st.sampled_from([0, 1, 10_000]), added=st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused(read, tmp_path, name, place, removed, added):
    sound = tmp_path / f"sound.{name}"
    if not sound.exists():
        frame = pd.DataFrame({"y": ["sick", "well"] * 4, "p": 0.5})
        match sound.suffix:
            case ".parquet":
                frame.to_parquet(sound)
            case ".xlsx":
                frame.to_excel(sound)
            case ".jsonl":
                frame.to_json(sound, orient="records", lines=True)
            case _:
                frame.to_csv(sound)
    content = sound.read_bytes()
    start = int(place * len(content))
    path = read.file(content[:start] + added + content[start + removed :], name)

    try:
        labels = read.columns(path, **KEYS)["label"]
    except InputError as error:
        labels, problems = None, error.problems
    if labels is None:
        assert all((problem.message + problem.mend).isprintable() for problem in problems)
    else:
        assert labels == ([1, 0] * 4)[: len(labels)]
