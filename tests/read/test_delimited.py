"""CSV and TSV as people and spreadsheets save them."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.read.text.quoting import Quoting

CLEAN = {"label": [1, 0, 0], "m": [0.9, 0.07, 0.25]}
ANY_SCALE = {"thresholds": [{"name": "few", "top": 1}]}


@pytest.mark.parametrize(
    "text",
    [
        "y,p\nsick,0.9\nwell,0.07\nwell,0.25",
        "y,p\rsick,0.9\rwell,0.07\rwell,0.25\r",
        '\ufeff"y","p"\r\n"sick","0.9"\n"well","0.07"\r"well","0.25"\r\n',
        "y\tp\nsick\t0,9\nwell\t0,07\nwell\t0,25\n",
        "y|p\nsick|.9\nwell|7e-2\nwell|+0.25\n",
        "sep=;\ny;p\nsick;0,9\n;\nwell;7,0E-02\nwell;0.25\n;\n\n",
        'y,p\nsick,"0,9"\nwell,"0,07"\nwell,"0,25"\n',
        "y;p\nsick;90 %\nwell;7%\nwell;25,0%\n",
        'y against p\n"an open quote\n\n P , Y \n0.9,Sick \n  \n0.07, well\n"",""\n 0.25 ,WELL\n',
        '"y", "p"\n"sick", 0.9\n"well", "0.07"\n"well", 0.25\n',
        "y,p\nsick,0.9,\nwell,0.07,\nwell,0.25,\n",
        "y,p,,\nsick,0.9\nwell,0.07,,\nwell,0.25,\n",
        '"y" "p"\n"1" "sick" 0.9\n"2" "well" 0.07\n"3" "well" 0.25\n',
        "y,p\n1,sick,0.9\n2,well,0.07\n3,well,0.25\n",
        ",y,p\n0,sick,0.9\n1,well,0.07\n2,well,0.25\n",
        '"a\nnote",y,p\n"two\nlines, ""quoted""",sick,0.9\n5" disk,well,0.07\n"a" b,well,0.25\n',
        "x,x,y,p\n1,1,sick,０.９\n1,1,well,0.07\n1,1,well,0.25\n",
    ],
)
@pytest.mark.parametrize("name", ["d.csv", "D.TXT.GZ"])
def test_reads_as_the_clean_file(read, text, name):
    content = gzip.compress(text.encode()) if name.endswith("GZ") else text

    assert read.columns(read.file(content, name)) == CLEAN


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["0,123", "12"], [0.123, 12]),
        (["1,234", "2,000.5"], [1234, 2000.5]),
        (["1.234", "2.000,5"], [1234, 2000.5]),
        (["1,234", "1,000,000"], [1234, 1e6]),
        (["1 234", "1'234.5", "$12.50"], [1234, 1234.5, 12.5]),
        (["−0.5", "(0.5)", "0.5-"], [-0.5] * 3),
    ],
)
def test_numbers_that_their_column_makes_clear(read, cells, numbers):
    text = "y;p\n" + "".join(f"sick;{cell}\n" for cell in cells)

    assert read.columns(read.file(text), **ANY_SCALE)["m"] == numbers


@pytest.mark.parametrize("cells", [["1,234", "12"], ["1,234", "0.5"], ["1.234", "0,5"], ["1.234", "12"]])
def test_an_ambiguous_number_is_refused(read, cells):
    text = "y;p\n" + "".join(f"sick;{cell}\n" for cell in cells)
    problem = read.problem(read.file(text), **ANY_SCALE)

    assert problem.startswith(f'd.csv:2: "{cells[0]}" in column "p" is ambiguous: it could be 1234 or 1.234')


@pytest.mark.parametrize(("decimal", "number"), [("comma", 1.234), ("point", 1234)])
def test_the_spec_can_settle_it(read, decimal, number):
    dataset = {"path": read.file("y;p\nsick;1,234\n"), "decimal": decimal}

    assert read.columns(dataset, **ANY_SCALE)["m"] == [number]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("", "d.csv: the file is empty"),
        ("y,p\n\n", "d.csv: there are no rows"),
        ("Title\n\ny,prob\nsick,1\n", 'd.csv:3: there is no column "p", which `models.m` names'),
        ("y,p,P\nsick,1,0\n", "d.csv:1: columns 2 and 3"),
        (
            'y,p,n\n\nsick,1,"a\nb"\n,,\nwell,x,\nwell,z,\n',
            'd.csv:6: "x" in column "p" is not a number (and 1 more',
        ),
        ("y,p\r\rsick,1\rwell,\r", 'd.csv:4: column "p" has a missing value'),
        ("y,p\nsick,1\nwell,10²\n", 'd.csv:3: "10²"'),
        ("y,p\nsick,90%\nwell,10\n", 'd.csv:3: "10" in column "p" has no % sign'),
        ("y,p\nsick,1\nwell,0,5\nwell,0\n", 'd.csv:3: the row "well,0,5" has 3 cells, not 2'),
        ("y,p,n\nsick,1,a\nwell,0,a\nwell,0.", 'd.csv:4: the row "well,0." has 2 cells, not 3'),
        ("y,p\nsick,1,\nwell,0,NA\nwell,0,\n", "d.csv:3: the row"),
        ("y,p\nsick,1\nwell,#N/A\n", 'd.csv:3: column "p" has a missing value, "#N/A"'),
        ("id,p,y\n1,0,9,sick\n2,0,25,well\n", "d.csv:2: the row"),
        ('y,p,n\nsick,1,a\nwell,0,"open\nwell,0,b\n', "d.csv:3: a quote opens here"),
        ('y,p,n\nsick,1,"open\nwell,0,b\nwell,0,"again\n', "d.csv:2: a quote opens here"),
        ('y,p\nsick,1\nwell,"0.2', "d.csv:3: a quote opens here"),
    ],
)
def test_a_fault_is_told_at_the_line_that_an_editor_shows(read, text, start):
    assert read.problem(read.file(text), **ANY_SCALE).startswith(start)


def test_a_row_with_only_other_cells_is_missing_not_empty(read):
    table = read.inputs(read.file("y,p,n\nsick,1,a\n,,b\n,,\n"), missing="drop").tables["test"]

    assert (table.dropped, table.sources[0].rows) == (1, 2)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    path = read.file("y,p\nsick,0.9\ngenesen ä,0.07\nGENESEN Ä,0.25\n".encode(encoding))

    assert "`encoding`" in read.problem(path)
    assert read.columns({"path": path, "encoding": encoding}) == CLEAN


def test_a_wrong_encoding_is_named(read):
    assert "`encoding`" in read.problem({"path": read.file("y,p\nä,1\n"), "encoding": "ascii"})


def test_a_gzip_file_that_is_cut_short(read):
    content = gzip.compress(b"y,p\n" + b"sick,1\n" * 100)[:-6]

    assert "cut short" in read.problem(read.file(content, "d.csv.gz"))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("compress", [False, True])
def test_a_large_file_is_split_between_rows_and_keeps_its_lines(read, small_chunks, end, compress):
    def saved(last):
        rows = [f'sick,0.{n:02},"a{end}b"' for n in range(30)]
        content = end.join(["y,p,note", *rows, last]).encode()
        return read.file(gzip.compress(content), "d.csv.gz") if compress else read.file(content)

    assert read.columns(saved(""))["m"] == [n / 100 for n in range(30)]
    assert len(read.inputs(saved("")).tables["test"].chunks) > 5
    assert ":62: " in read.problem(saved("sick,x,"))


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (r'"{\"a\":1,\"b\":2}"', '{"a":1,"b":2}'),
        (r'"say \"no\", C:\\"', 'say "no", C:\\'),
        (r'"C:\temp\"', "C:\\temp\\"),
        (r'"""a\"", b"', '"a\\", b'),
    ],
)
def test_quotes_are_escaped_as_spark_does_or_as_everyone_else_does(read, cell, meant):
    text = f"id,y,p,q,note\n1,sick,0.9,0.1,{cell}\n2,well,0.07,0.93,{cell}\n3,well,0.25,0.75,{cell}\n"

    assert read.columns(read.file(text), slices="note") == {**CLEAN, "note": [meant] * 3}


@pytest.mark.parametrize(
    "text",
    [
        "id,y,says,p,q,name\n1,1,1,0.9,0.1,Doe, J\n2,0,1,0.07,0.93,Roe, R\n",
        "id\ty\tsays\tp\na\t1\t1\t0.9\t0.1\nb\t0\t1\t0.07\t0.93\n",
        '"id","y","says","p"\n"a",1,1,0.9,0.1\n"b",0,1,0.07,0.93\n',
    ],
)
def test_an_extra_cell_that_could_be_anywhere_is_not_a_row_name(read, text):
    assert read.problem(read.file(text), positive_class=1).startswith("d.csv:2: the row")


@pytest.mark.parametrize(
    "text",
    [
        '"sex" "y" "p"\n"4" 1 1 0.9\n"9" 0 0 0.07\n"12" 1 0 0.25\n',
        "age\ty\tp\nS1\t34\t1\t0.9\nS2\t51\t0\t0.07\nS3\t34\t0\t0.25\n",
        "p\ty\n1\t0.9\t1\n2\t0.07\t0\n3\t0.25\t0\n",
    ],
)
def test_row_names_where_no_other_reading_fits(read, text):
    assert read.columns(read.file(text), positive_class=1) == CLEAN


@pytest.mark.parametrize("header", ["y p", "y,p", "y, p", "Scores of today\ny p"])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_the_header_that_numpy_writes(read, header, delimiter):
    np.savetxt("d.txt", np.column_stack(list(CLEAN.values())), header=header, delimiter=delimiter)

    assert read.columns("d.txt", positive_class=1) == CLEAN


@pytest.mark.parametrize("header", ["# y p", "#,y,p", "# of visits,y,p"])
def test_a_column_may_be_called_by_a_hash(read, header):
    rows = "1,sick,0.9\n2,well,0.07\n3,well,0.25\n"

    assert (
        read.columns(read.file(header + "\n" + (rows if "," in header else rows.replace(",", " ")))) == CLEAN
    )


@pytest.mark.parametrize(
    "text",
    [
        "0.9 sick\n0.07 well\n0.25 well\n",
        "\ufeff0,9;sick\r\n0,07;well\r\n0,25;well\r\n",
        "# Scores\n\n   0.9  sick \n  0.07  well \n  0.25  well \n",
        "0.9,sick,\n0.07,well,\n0.25,well,\n",
        "P,Y\n0.9,sick\n0.07,well\n0.25,well\n",
    ],
)
def test_text_without_a_header(read, text):
    assert read.columns({"path": read.file(text), "columns": ["p", "y"]}) == CLEAN


def test_names_for_text_without_a_header_must_fit(read):
    path = read.file("1,1,0.9\n2,0,0.25\n")

    assert "gives 2 names, but the rows have 3 cells" in read.problem({"path": path, "columns": ["y", "p"]})
    assert "If there is no header" in read.problems(path)[0]


@pytest.mark.parametrize("escape", ['""', '\\"'])
@pytest.mark.parametrize("size", range(4))
def test_a_large_file_is_split_between_rows_whatever_its_quotes(read, small_chunks, escape, size):
    notes = ['"one\nsick,0.5,two"', f'"a {escape}\n{escape} b"', "x" * size * 7]
    notes += ['5" disk'] * (escape == '""')
    rows = [f"sick,0.{n:02},{notes[n % 3]}" for n in range(40)]
    rows[::5] = [f"sick,0.{n:02},{notes[-1]}" for n in range(0, 40, 5)]

    assert read.columns(read.file("\n".join(["y,p,note", *rows])))["m"] == [n / 100 for n in range(40)]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text('a,"\n', max_size=14))
def test_a_cell_is_open_just_where_the_csv_module_would_read_on(text):
    *_, last_row = csv.reader(io.StringIO(text + "\nend"))

    assert (Quoting(",").open_cell(f"{text}\n".encode()) is None) == (last_row == ["end"])


@pytest.mark.parametrize(
    "text",
    [
        "y,m\nsick,sick\n,\n\n,sick\n,\n",
        "y, m\nsick,  sick,\n,\n,sick\n,\n",
        "id,y,m\n1,sick,sick\n2,,\n,,\n3,,sick\n4,,\n,,\n",
    ],
)
def test_a_row_of_blanks_is_a_case_if_a_blank_is_a_class(read, text):
    keys = {"models": {"m": {"prediction": "m"}}, "class_names": {"(blank)": "well"}}

    assert read.columns(read.file(text), **keys) == {"label": [1, 0, 0, 0], "m": [1, 0, 1, 0]}
