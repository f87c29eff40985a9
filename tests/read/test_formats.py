"""Parquet, JSON Lines, workbooks, DataFrames and globs."""

import datetime
import hashlib
import json
import re
import subprocess
import sys
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from reportgen.columns.inputs import load_inputs
from reportgen.spec.load import load_spec

CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}
ANY_SCALE = {"thresholds": [{"name": "few", "top": 1}]}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("d.xlsx")
    return "d.xlsx"


def parquet(name="d.parquet", row_group_size=None, **columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), name, row_group_size=row_group_size)
    return name


def test_a_sheet_is_found_by_its_columns(read):
    rows = [[], [None, "Title"], [None, "Y", "p"], [None, "sick", 0.9], [], [None, "well", "25%"]]

    assert read.columns(workbook(empty=[], notes=[["y"], ["text"]], data=rows)) == CLEAN


def test_a_sheets_faults_have_its_row_numbers(read):
    rows = [[], [], [None, "y", "p"], [None, "sick", 0.9], [], [None, "well", "#N/A"]]

    assert read.problem(workbook(data=rows)).startswith('d.xlsx:6: column "p" has a missing value')


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    frame = pd.DataFrame({"s": ["a", "a", "b"], "y": ["sick", "well", "well"], "p": 0.5})
    frame.set_index(["s", "y"]).to_excel("d.xlsx", startrow=1, startcol=2)

    assert read.columns("d.xlsx", slices="s")["s"] == ["a", "a", "b"]


def test_two_sheets_with_the_columns_need_a_choice(read):
    path = workbook(old=[["y", "p"], ["sick", 0]], new=[["y", "p"], ["sick", 0.9], ["well", 0.25]])

    assert "`sheet`" in read.problem(path)
    assert read.columns({"path": path, "sheet": "New"}) == CLEAN
    assert 'Did you mean "new"?' in read.problem({"path": path, "sheet": "neww"})


def test_a_decimal_mark_applies_only_to_cells_that_are_text(read):
    path = workbook(data=[["y", "p"], ["sick", 1.234], ["well", "1.234"]])

    assert read.columns({"path": path, "decimal": "comma"}, **ANY_SCALE)["m"] == [1.234, 1234]


def test_a_stray_cell_in_a_far_corner_is_refused_before_it_is_read(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", "stray"
    book.save("d.xlsx")

    assert "XFD1048576" in read.problem("d.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        '{"y": "sick", "p": 0.9}\n{"y": "well", "p": 0.25}',
        '\ufeff{"Y": "sick", "p": 0.9, "x": [1]}\r\n\r\n{"p": "25%", "y ": "well", "x": {}}\r\n',
    ],
)
def test_json_lines(read, text):
    assert read.columns(read.file(text, "d.jsonl")) == CLEAN


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"y": "well"}', "missing"),
        ('{"y": "well", "p": NaN}', "missing"),
        ('{"y": "well", "p": [0.1, 0.9]}', "[0.1, 0.9]"),
        ('{"y": "well", "p": 0.', "not a JSON object"),
        ('{"y": "well", "p": 0.1, "p": 0.2}', "twice"),
        ("null", "not a JSON object"),
    ],
)
def test_json_lines_faults(read, line, words):
    problem = read.problem(read.file(f'{{"y": "sick", "p": 0.9}}\n\n{line}\n', "d.jsonl"))

    assert problem.startswith("d.jsonl:3: ")
    assert words in problem


@pytest.mark.parametrize("name", ["d.parquet", "d.xlsx", "d.jsonl", "d.csv.gz", "d.pkl"])
def test_a_file_that_is_not_what_its_name_says(read, name):
    assert read.problem(read.file("y,p\nsick,1\n", name)).startswith(name)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (pd.Series([True, False]), "true"),
        (pd.Series([1, 0], dtype="Int8"), "1.0"),
        (pd.Series([1.0, 0.0]), 1),
        (pd.Series([0.1, 0.2], dtype="float32"), 0.1),
        (pd.Series(["sick", 0], dtype=object), "sick"),
        (pd.Series([b"sick", b"well"]), "sick"),
        (pd.Categorical(["sick", "well"], ["unused", "well", "sick"]), "sick"),
        (pd.Categorical(["sick", "well"], [*map(str, range(20_000)), "well", "sick"]), "sick"),
    ],
)
def test_labels_of_any_type(read, labels, positive):
    assert read.columns(pd.DataFrame({"y": labels, "p": CLEAN["m"]}), positive_class=positive) == CLEAN


@pytest.mark.parametrize(
    "scores",
    [
        pd.array([0.9, 0.25], "Float64"),
        np.array([0.9, 0.25], np.float16),
        [Decimal("0.9"), Decimal("0.25")],
        ["0.9", 0.25],
        pd.Categorical([0.9, 0.25]),
        pd.arrays.SparseArray([0.9, 0.25]),
    ],
)
def test_scores_of_any_type(read, scores):
    assert read.columns(pd.DataFrame({"y": ["sick", "well"], "p": scores})) == CLEAN


def test_slices_of_any_type_read_as_they_would_be_typed(read):
    slices = {
        "day": pd.to_datetime(["2024-01-05", None]),
        "date": [datetime.date(2024, 1, 5), None],
        "month": pd.PeriodIndex(["2024-01", None], freq="M"),
        "band": pd.cut([5, np.nan], [0, 10]),
        "grade": [3.0, np.nan],
    }
    frame = pd.DataFrame({"y": "sick", "p": 0.5, **slices}).set_index("grade")
    columns = read.columns(frame, slices=list(slices))

    assert [columns[name][0] for name in slices] == ["2024-01-05", "2024-01-05", "2024-01", "(0, 10]", "3"]
    assert {columns[name][1] for name in slices} == {"(blank)"}


def test_faults_in_rows_without_lines(read, small_chunks):
    columns = {"y": ["sick"] * 10, "p": [0.5] * 9 + [None]}

    assert read.problem(parquet(row_group_size=3, **columns)).startswith("d.parquet: row 10: ")
    assert read.problem(pd.DataFrame(columns)).startswith('DataFrame "test": iloc[9]: ')


@pytest.mark.parametrize("row_group_size", [1, 100])
def test_row_groups_of_any_size_make_even_chunks(read, small_chunks, row_group_size):
    path = parquet(row_group_size=row_group_size, y=["sick"] * 10, p=[0.5] * 10)

    assert [len(chunk) for chunk in read.inputs(path).tables["test"].chunks] == [4, 4, 2]


def test_float32_stays_unless_another_file_has_float64(read):
    parquet("a.parquet", y=["sick"], p=np.array([0.3], np.float32))
    parquet("b.parquet", y=["well"], p=[0.3])

    assert read.inputs("a.parquet").tables["test"].chunks[0].scores["m"].dtype == np.float32
    assert read.columns("*.parquet")["m"] == [0.3, 0.3]


def test_a_partitioned_folder(read):
    parquet("d/region=New%20York/part-0.parquet", y=["sick"], p=[0.9])
    parquet("d/region=west/part-0.parquet", y=["well"], p=[0.25])
    parquet("d/_temporary/part-0.parquet", y=["well"], p=[0.0])
    read.file("", "d/_SUCCESS")

    assert read.columns("d", slices=["region"]) == {**CLEAN, "region": ["New York", "west"]}


def test_a_globs_files_are_sources_in_order(read):
    contents = {"a.csv": "y,p\nsick,0.9\n", "b.csv": "y,p\n", "c.csv": "p;y\n0,25;well\n"}
    for name, text in contents.items():
        read.file(text, f"in/{name}")
    sources = read.inputs("in/*.csv").tables["test"].sources

    assert read.columns("in/*.csv") == CLEAN
    assert [(source.name, source.rows) for source in sources] == [("a.csv", 1), ("b.csv", 0), ("c.csv", 1)]
    assert sources[0].sha256 == hashlib.sha256(contents["a.csv"].encode()).hexdigest()


def test_a_fault_that_many_files_share_is_told_once(read):
    for number in range(5):
        read.file("y,q\nsick,1\n", f"{number}.csv")

    assert "and 4 more files" in read.problem("*.csv")


def test_a_spec_paths_start_from_its_folder_and_given_ones_from_here(read):
    text = "label: y\npositive_class: sick\nmodels: {m: p}\ndatasets: {a: '*.csv', b: old.csv}"
    spec = read.file(text, "[specs]/spec.yaml")
    for name in ("[specs]/a.csv", "today.csv"):
        read.file("y,p\nsick,1\n", name)
    loaded = load_spec(spec, {"b": "today.csv"})

    assert [s.name for t in load_inputs(loaded, read.workers).tables.values() for s in t.sources] == [
        "a.csv",
        "today.csv",
    ]


def test_an_absent_file_gets_a_suggestion(read):
    read.file("", "scores.csv")

    assert 'Did you mean "scores.csv"?' in read.problem("scors.csv")


def test_files_are_read_without_importing_pandas(read):
    read.file("y;p;c\nsick;90%;a\n")
    read.file('{"y": "sick", "p": 0.5, "c": 1}', "d.jsonl")
    parquet(y=["sick"], p=[1], c=[1.0])
    workbook(a=[["y", "p", "c"], ["sick", 0.5, 1]])
    script = """
import sys
import zipfile
from reportgen.columns.inputs import load_inputs
from reportgen.spec.load import load_spec
from reportgen.workers import Workers
spec = dict(label="y", positive_class="sick", models={"m": "p"}, cluster="c", slices="c")
inputs = load_inputs(load_spec(spec, {"t": "d.*"}), Workers())
print(len(inputs.tables["t"].sources), "pandas" in sys.modules)
"""

    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["4", "False"]


def test_a_sheets_errors_are_markers_and_not_blanks(read):
    book = openpyxl.Workbook()
    for row in (["y", "p", "r"], ["sick", 0.9, "#N/A"], ["#N/A", "#DIV/0!", "#REF!"], ["well", 0.25, None]):
        book.active.append(row)
    book.save("d.xlsx")

    assert 'd.xlsx:3: column "p" has a missing value, "#DIV/0!"' in "".join(read.problems("d.xlsx"))
    assert read.inputs("d.xlsx", missing="drop").tables["test"].dropped == 1
    assert read.columns("d.xlsx", missing="drop", slices="r")["r"] == ["#N/A", "(blank)"]


def with_formulas(rows, results=None):
    with xlsxwriter.Workbook("d.xlsx") as book:
        book.add_worksheet("notes").write("A1", "=1+1")
        sheet = book.add_worksheet()
        for number, row in enumerate(rows, 2):
            sheet.write_row(number, 1, row)
        for cell, (formula, result) in (results or {}).items():
            sheet.write_formula(cell, formula, value=result)
    return "d.xlsx"


def test_a_formula_that_was_never_calculated_is_refused(read):
    rows = [["y", "p"], ["sick", 0.9], ["well", "=1/4"]]

    assert read.problem(with_formulas(rows)).startswith("d.xlsx:5: the formula in C5 has never been")
    assert read.problem(workbook(data=[*rows[:2], ['="well"', "=1/4"]])).startswith(
        "d.xlsx:3: the formula in A3"
    )


def test_formulas_with_results_or_in_other_columns_are_harmless(read):
    rows = [["y", "p", "check"], [None, 0.9, "=B4"], [None, 0.25, "=B5"]]
    path = with_formulas(rows, {"B4": ("=1", 1), "B5": ("=0", 0)})

    assert read.columns(path, positive_class=1) == CLEAN


def test_an_open_document_formula_without_a_result_is_refused(read):
    def saved(result):
        text = '<t:table-cell o:value-type="string"><x:p>{}</x:p></t:table-cell>'.format
        rows = [text("y") + text("p"), text("sick") + f'<t:table-cell t:formula="of:=0.9" {result}/>']
        table = "".join(f"<t:table-row>{row}</t:table-row>" for row in rows)
        names = " ".join(
            f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
        )
        content = f'<o:document-content {names}><o:body><o:spreadsheet><t:table t:name="a">{table}</t:table>'
        content += "</o:spreadsheet></o:body></o:document-content>"
        for short, name in (("o", "office"), ("t", "table"), ("x", "text")):
            content = re.sub(rf"(?<=[</ ]){short}:", f"{name}:", content)
        with zipfile.ZipFile("d.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr("content.xml", content)
        return "d.ods"

    assert read.columns(saved('o:value-type="float" o:value="0.9"'))["m"] == [0.9]
    assert "the formula in B2" in read.problem(saved(""))


def test_a_sheet_without_a_header(read):
    assert read.columns({"path": workbook(a=[["sick", 0.9], ["well", 0.25]]), "columns": ["y", "p"]}) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        '[{"y": "sick", "p": 0.9}, {"y": "well", "p": 0.25}]',
        '\ufeff\r\n[\r\n {\r\n  "Y": "sick", "p": "90%", "x": [{}]\r\n },\r\n {"p": 0.25, "y": "well"}\r\n]',
        '{"y": ["sick", "well"], "p": [0.9, 0.25]}',
        '{\n"y": {"0": "sick", "1": "well"},\n"p": {"1": 0.25, "0": 0.9}}',
    ],
)
def test_json_documents(read, text):
    assert read.columns(read.file(text, "d.json")) == CLEAN


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ('[{"y": "sick", "p": 0.9},\n{"y": "we', "d.json:2: this is not JSON"),
        ('[{"y": "sick", "p": 0.9}, {"y": "well"}]', 'd.json: row 2: column "p" has a missing value'),
        ('[["sick", 0.9]]', "d.json: the JSON is not a table with named columns"),
        ("[]", "d.json: the file is empty"),
    ],
)
def test_json_document_faults(read, text, start):
    assert read.problem(read.file(text, "d.json")).startswith(start)


@pytest.mark.parametrize("scores", ["[0.1, 0.9]", '{"type": 1, "values": [0.1, 0.9]}'])
def test_lists_of_scores_in_json(read, scores):
    path = read.file(f'{{"y": "sick", "p": {scores}}}\n', "d.jsonl")

    assert read.columns(path, models={"m": {"scores": "p", "order": ["well", "sick"]}})["m"] == [0.9]


@pytest.mark.parametrize("key", ["Region", "région"])
def test_a_json_key_that_is_left_out_while_null(read, key):
    early, late = '{"y": "well", "p": 0}\n', json.dumps({"y": "sick", "p": 1, key: "west"})
    read.file(early, "t/part-0.json")
    read.file(early * 1200 + late, "t/part-1.json")

    assert read.columns("t", slices=key.lower())[key.lower()] == ["(blank)"] * 1201 + ["west"]
    assert 'there is no column "other"' in read.problem("t", slices="other")
