"""`reportgen init` on files of every kind, and with no file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import reportgen
from reportgen.first_spec.starter import write_starter
from reportgen.problems import InputError
from tests.first_spec.samples import CALL, P, Y, named

TESTS = Path(__file__).parents[1]
FRAME = pd.DataFrame({"id": range(len(Y)), "y_pred": CALL, "y_true": Y, "prob_0": 1 - P, "prob_1": P})
BARE = FRAME[["y_true", "prob_1"]]
RECORDS = FRAME.to_dict("records")


def save_log(path, indent=None, **parts):
    Path(path).write_text(json.dumps({"version": 2, **parts}, indent=indent))


def save_sheets(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)


WRITERS = {
    "d.csv": FRAME.to_csv,
    "d.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t", decimal=",", index=False),
    "semicolons.csv": lambda path: FRAME.astype(float).to_csv(path, sep=";", decimal=",", index=False),
    "spaces.txt": lambda path: pd.concat([BARE] * 6).to_csv(path, sep=" ", index=False),
    "savetxt.txt": lambda path: np.savetxt(path, BARE, header="y p"),
    "numbered.csv": lambda path: pd.DataFrame(BARE.to_numpy()).to_csv(path, index=False),
    "title.csv": lambda path: Path(path).write_text(
        "Results, May\n\n" + BARE.assign(x=1).to_csv(index=False)
    ),
    "d.parquet": FRAME.to_parquet,
    "parts": lambda path: FRAME.to_parquet(path, partition_cols=["y_true"]),
    "d.feather": FRAME.to_feather,
    "d.xlsx": lambda path: FRAME.to_excel(path, startrow=2),
    "d.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "d.json": lambda path: FRAME.to_json(path, orient="records"),
    "log.json": lambda path: save_log(path, models=[{"name": "a"}, {"name": "b"}], run={"samples": RECORDS}),
    "indented.json": lambda path: save_log(path, indent=1, samples=[{"doc": own} for own in RECORDS]),
    "notes.xlsx": lambda path: save_sheets(path, notes=pd.DataFrame({"note": range(500)}), scored=FRAME),
    "d.dta": BARE.to_stata,
    "d.npz": lambda path: np.savez(path, y_test=Y, proba=np.column_stack([1 - P, P])),
    "d.npy": lambda path: np.save(path, BARE),
    "no_header.csv": lambda path: BARE.to_csv(path, header=False, index=False),
    "no_header.txt": lambda path: np.savetxt(path, BARE),
    "no_header.xlsx": lambda path: BARE.to_excel(path, header=False, index=False),
    "no_header_words.csv": lambda path: BARE.assign(y_true=named(Y, "well", "sick")).to_csv(
        path, header=False
    ),
    "no_header_commas.csv": lambda path: BARE.to_csv(path, sep=";", decimal=",", header=False, index=False),
}


def test_the_example_passes_its_check_and_says_that_it_is_synthetic():
    results = reportgen.evaluate(write_starter(None, Path("specs")).paths[0])

    assert results.verdict == "pass"
    assert "synthetic" in results.description


@pytest.mark.parametrize("name", WRITERS)
def test_every_row_is_evaluated_in_every_format(init, name):
    WRITERS[name](name)
    spec = init(name, folder="specs")
    found = {row.metric: row.value for row in reportgen.evaluate(f"specs/{spec.name}.yaml").rows}

    assert len(spec.models) == 1
    assert found["average_precision"] == pytest.approx(sk.average_precision_score(Y, P))
    assert sum(found[cell] for cell in ("tp", "fp", "fn", "tn")) == len(Y) * (6 if "spaces" in name else 1)


@pytest.mark.parametrize(
    ("data", "positive", "answers"),
    [
        ("awkward/european_excel/data.csv", "sick", []),
        ("awkward/r_row_names/data.csv", "sick", []),
        ("awkward/none_is_a_class/data.csv", "Mild", []),
        ("awkward/padded_codes/data.csv", "01", []),
        ("awkward/logits/data.csv", "sick", ["p"]),
        ("awkward/markup_in_text/data.csv", "</script><b>{{ 7*7 }}", []),
        ("awkward/other_class_probability/data.csv", "sick", ["yes"]),
        ("cases/iris/iris.csv", "virginica", ["virginica"]),
        ("cases/hpc/folds.csv", None, []),
        ("cases/penguins/test.csv", None, []),
    ],
)
def test_the_spec_evaluates_the_right_way_round(init, data, positive, answers):
    spec = init(TESTS / data, *answers)
    rows = reportgen.evaluate(f"{spec.name}.yaml").rows

    assert spec.positive_class == positive
    assert (
        next(row.value for row in rows if row.metric == spec.headline.metric and row.value is not None) > 0.7
    )


def test_the_longer_of_two_tables_is_not_taken_unasked(init):
    save_sheets("book.xlsx", train=FRAME, test=FRAME[:100])
    save_log("log.json", train=RECORDS, test=RECORDS[:100])

    assert init("book.xlsx", "test").datasets["test"].sheet == "test"
    assert init("log.json", "test").datasets["test"].rows == "test"


def test_a_rare_class_at_the_end_of_a_long_file_is_found(init):
    Path("d.csv").write_text("y,p\n" + "well,0.1\n" * 200_000 + "sick,0.9\n")

    assert init("d.csv").positive_class == "sick"


def test_another_separator_within_cells_is_not_taken_for_the_files(init):
    Path("d.csv").write_text("y,p,tags\nsick,0.9,a;b\nwell,0.1,a;c\nwell,0.2,b;c\n")

    assert init("d.csv").label == "y"


@pytest.mark.parametrize("existing", ["example.yaml", "example.csv"])
def test_nothing_is_overwritten(existing):
    Path(existing).write_text("mine")

    with pytest.raises(InputError, match="already exists"):
        write_starter(None, Path())

    assert {path.name: path.read_text() for path in Path().iterdir()} == {existing: "mine"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "no file"),
        ("", "empty"),
        ("a,b\n", "no column"),
        ("y\na\nb\n", "no column"),
        ("y,row\n0,1\n1,2\n1,3\n", "no column of scores(.|\n)*join"),
        ("row,prediction\n1,a\n2,b\n3,a\n4,b\n", "no column of actual classes(.|\n)*join"),
    ],
)
def test_a_file_with_nothing_to_evaluate(text, words):
    if text is not None:
        Path("d.csv").write_text(text)

    with pytest.raises(InputError, match=words):
        write_starter("d.csv", Path())
