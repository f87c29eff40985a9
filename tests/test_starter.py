"""`reportgen init`: the spec that it writes is right and runs."""

from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.problems import InputError
from reportgen.spec.load import load_spec
from reportgen.starter import write_starter

TESTS = Path(__file__).parent
FRAME = pd.DataFrame(
    {
        "id": range(6),
        "sex": ["f", "m"] * 3,
        "y_pred": [1, 0, 0, 0, 0, 1],
        "y_true": [1, 1, 0, 0, 0, 0],
        "prob_0": [0.1, 0.6, 0.7, 0.8, 0.9, 0.4],
        "prob_1": [0.9, 0.4, 0.3, 0.2, 0.1, 0.6],
    }
)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def started(data, folder="."):
    starter = write_starter(Path(data), Path(folder))
    return load_spec(starter.paths[0]).spec, " ".join(starter.notes), starter.paths[0]


def test_the_example_passes_its_check_and_says_that_it_is_synthetic():
    results = reportgen.evaluate(write_starter(None, Path("specs")).paths[0])

    assert results.verdict == "pass"
    assert "synthetic" in results.description


@pytest.mark.parametrize("name", ["d.csv", "d.tsv.gz", "d.parquet", "d.xlsx", "d.jsonl"])
def test_columns_are_guessed_in_every_format(name):
    writers = {
        "d.csv": FRAME.to_csv,
        "d.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t", decimal=",", index=False),
        "d.parquet": FRAME.to_parquet,
        "d.xlsx": lambda path: FRAME.to_excel(path, startrow=2),
        "d.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    }
    writers[name](name)
    spec, notes, path = started(name, "specs")

    assert (path, spec.label, spec.positive_class) == (Path("specs/d.yaml"), "y_true", "1")
    assert {name: (m.score, m.prediction) for name, m in spec.models.items()} == {
        "prob_1": ("prob_1", None),
        "y_pred": (None, "y_pred"),
    }
    assert '"1" as the positive class, because it is the rarer class' in notes
    assert '"0" (4), "1" (2)' in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("data", "positive"),
    [
        ("awkward/european_excel/data.csv", "sick"),
        ("awkward/r_row_names/data.csv", "sick"),
        ("awkward/none_is_a_class/data.csv", "Mild"),
        ("awkward/padded_codes/data.csv", "01"),
        ("awkward/logits/data.csv", "sick"),
        ("awkward/markup_in_text/data.csv", "</script><b>{{ 7*7 }}"),
        ("awkward/other_class_probability/data.csv", "sick"),
        ("cases/iris/iris.csv", "virginica"),
        ("cases/hpc/folds.csv", None),
    ],
)
def test_the_spec_evaluates_the_right_way_round(data, positive):
    spec, _, path = started(TESTS / data)
    rows = reportgen.evaluate(path).rows

    assert spec.positive_class == positive
    assert next(row.value for row in rows if row.metric == spec.headline.metric) > 0.7


def test_the_classes_of_a_sorted_file_are_all_found():
    Path("d.csv").write_text("y,p\n" + "well,0.1\n" * 30_000 + "sick,0.9\n")

    assert started("d.csv")[0].positive_class == "sick"


def test_another_separator_within_cells_is_not_taken_for_the_files():
    Path("d.csv").write_text("y,p,tags\nsick,0.9,a;b\nwell,0.1,a;c\nwell,0.2,b;c\n")

    assert started("d.csv")[0].label == "y"


def test_missing_values_are_pointed_out_but_not_dropped():
    spec, notes, _ = started(TESTS / "awkward/blank_score/data.csv")

    assert spec.missing == "refuse"
    assert "`missing: drop`" in notes


@pytest.mark.parametrize("existing", ["example.yaml", "example.csv"])
def test_nothing_is_overwritten(existing):
    Path(existing).write_text("mine")

    with pytest.raises(InputError, match="already exists"):
        write_starter(None, Path())

    assert {path.name: path.read_text() for path in Path().iterdir()} == {existing: "mine"}


@pytest.mark.parametrize(
    ("text", "words"), [(None, "no file"), ("", "empty"), ("a,b\n", "no column"), ("y\na\nb\n", "no column")]
)
def test_a_file_with_nothing_to_evaluate(text, words):
    if text is not None:
        Path("d.csv").write_text(text)

    with pytest.raises(InputError, match=words):
        write_starter(Path("d.csv"), Path())
