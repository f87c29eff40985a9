"""What values mean, whichever reader they came through."""

import numpy as np
import pandas as pd
import pytest

from reportgen.columns.inputs import load_inputs
from reportgen.problems import InputError
from reportgen.spec.load import load_spec
from reportgen.workers import Workers

CALLS = {"models": {"m": {"prediction": "p"}}}
SCORED = {"positive_class": None, "models": {"m": {"scores": {"c": "pc", "a": "pa", "b": "pb"}}}}

HARD = {"m": {"prediction": "p"}}


def frame(y, p=0.5, **others):
    return pd.DataFrame({"y": y.split(), "p": p.split() if isinstance(p, str) else p, **others})


@pytest.mark.parametrize(
    ("labels", "keys", "classes", "negatives"),
    [
        ("SICK well Well Well", {}, ["Well", "sick"], ["Well"]),
        ("sick", {}, ["not sick", "sick"], []),
        ("well", {"negative_class": "WELL"}, ["WELL", "sick"], ["WELL"]),
        ("sick b10 b9", {"one_vs_rest": True}, ["not sick", "sick"], ["b9", "b10"]),
        ("sick NA", {"negative_class": "NA"}, ["NA", "sick"], ["NA"]),
        ("sick -", {}, ["-", "sick"], ["-"]),
    ],
)
def test_two_classes(read, labels, keys, classes, negatives):
    inputs = read.inputs(frame(labels), **keys)

    assert (inputs.classes, inputs.negative_classes) == (classes, negatives)


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        (frame("sick sikc well well"), {}, 'iloc[1]: "sikc"'),
        (frame("sick well other"), {"negative_class": "well"}, '"other"'),
        (frame("sick well", "sick maybe"), CALLS, '"maybe" in column "p"'),
        (frame("well well"), {}, "nowhere"),
        (frame("1 0"), {"one_vs_rest": True}, 'classes are "0", "1"'),
        (frame("sick well", "1 0"), {**CALLS, "one_vs_rest": True}, 'holds "0", "1"'),
        (frame("sick None"), {}, "`negative_class`"),
        (frame("a b", "a b"), {**CALLS, "positive_class": None}, "`positive_class`"),
        (frame("a b c", "1 2 3"), {**CALLS, "positive_class": None}, 'holds "1", "2", "3"'),
        (frame("a d", pa=1, pb=0, pc=0), SCORED, '"d"'),
    ],
)
def test_no_class_is_taken_for_another(read, data, keys, words):
    assert words in read.problem(data, **keys)


def test_classes_are_settled_over_all_datasets():
    spec = {"label": "y", "positive_class": "sick", "models": {"m": "p"}}
    loaded = load_spec(spec, {"a": frame("sick well well"), "b": frame("sick healthy")})

    with pytest.raises(InputError, match=r'DataFrame "b": iloc.1.: "healthy"'):
        load_inputs(loaded, Workers())


@pytest.mark.parametrize(
    ("keys", "classes", "winners"),
    [({}, ["c", "a", "b"], "c a"), ({"classes": ["A", "B", "C"]}, ["A", "B", "C"], "C A")],
)
def test_multiclass_order_and_ties(read, keys, classes, winners):
    inputs = read.inputs(frame("a b", pa=[0.4, 0.45], pb=[0.2, 0.45], pc=[0.4, 0.1]), **SCORED, **keys)
    (chunk,) = inputs.tables["test"].chunks

    assert inputs.classes == classes
    assert [classes[code] for code in chunk.predictions["m"]] == winners.split()
    assert chunk.scores["m"][[name.lower() for name in classes].index("b")].tolist() == [0.2, 0.45]


def test_classes_without_scores_are_in_natural_order(read):
    assert read.inputs(frame("10 9 2", "2 2 11"), **CALLS, positive_class=None).classes == [
        "2",
        "9",
        "10",
        "11",
    ]


def test_class_scores_are_probabilities_if_they_add_up(read):
    assert read.inputs(frame("a", pa=0.34, pb=0.33, pc=0.32), **SCORED).probability_models == {"m"}


@pytest.mark.parametrize("last", [0.2, -0.1])
def test_other_class_scores_must_say_what_they_are(read, last):
    data = frame("a", pa=0.34, pb=0.33, pc=last)
    margins = {"m": SCORED["models"]["m"] | {"probability": False}}

    assert "`logits`" in read.problem(data, **SCORED)
    assert not read.inputs(data, positive_class=None, models=margins).probability_models


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"models": {"m": "q"}}, "`thresholds`"),
        ({"models": {"m": {"score": "p", "direction": "lower"}}}, "`thresholds`"),
        ({"models": {"m": "p", "n": "q"}, "thresholds": [0.5]}, "one cut cannot serve"),
        ({"models": {"m": {"score": "q", "probability": True}}}, 'iloc[1]: 7.0 in column "q"'),
        ({"models": {"m": "q"}, "thresholds": 2, "checks": {"metric": "brier", "max": 0.1}}, "probabilities"),
    ],
)
def test_other_scores_are_not_treated_as_probabilities(read, keys, words):
    assert words in read.problem(frame("sick well", q=[1, 7]), **keys)


def test_a_checks_class_must_exist(read):
    check = {"metric": "recall", "class": "d", "min": 0.5}

    assert 'unknown class "d"' in read.problem(frame("a", pa=1, pb=0, pc=0), **SCORED, checks=[check])


def test_a_row_is_dropped_for_every_model(read):
    text = "y,p,q,w,c,s\nNA,1,1,1,a,x\nsick,#N/A,1,1,a,x\nthird,1,,1,a,x\nsick,1,1,,a,x\nsick,1,1,1,null,x\n"
    path = read.file(text + "sick,0.5,0.25,2,a,NA\n")
    keys = {"models": {"m": "p", "n": "q"}, "weight": "w", "cluster": "c", "slices": "s"}
    columns = read.columns(path, **keys, missing="drop")

    assert [columns[name] for name in ("m", "n", "weight", "s")] == [[0.5], [0.25], [2], ["NA"]]
    assert read.inputs(path, **keys, missing="drop").tables["test"].dropped == 5
    assert sorted(problem[:8] for problem in read.problems(path, **keys)) == [
        f"d.csv:{n}:" for n in range(2, 7)
    ]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (frame("sick well", w=[1, -1]), "negative weight"),
        (frame("sick well", w=[1, np.inf]), "infinite"),
        (frame("sick well", w=[1, 1e300]), "limit"),
        (frame("sick well", w=0), "zero"),
        (frame("sick well", [1, -np.inf], w=1), "infinite"),
        (frame("sick well", np.nan, w=1), "all 2 rows"),
        (frame("sick well", [[0.1, 0.9]] * 2, w=1), "[0.1, 0.9]"),
    ],
)
def test_what_dropping_does_not_excuse(read, data, words):
    assert words in read.problem(data, weight="w", missing="drop")


def test_slice_values_match_as_classes_do(read):
    data = frame("sick " * 7, s=["West", "west ", "west", "10.0", "9", None, " "])

    assert read.inputs(data, slices="S").tables["test"].slice_values == {"S": ["9", "10", "west", "(blank)"]}


def test_clusters_hash_alike_in_every_type_and_spelling(read):
    def hashes(values):
        return read.columns(frame("sick " * len(values), c=values), cluster="c")["cluster"]

    assert hashes([7, 12]) == hashes([7.0, 12.0]) == hashes([" 7", "12.0"]) == hashes(pd.Categorical([7, 12]))
    assert hashes(["Zo\xeb", "a"]) == hashes(["ZOE\u0308 ", "A"])
    distinct = ["7", "07", *("x" * length + end for length in range(20) for end in "ab")]
    assert len(set(hashes(distinct))) == len(distinct)


@pytest.mark.parametrize("count", [1001, 20_000])
def test_limits_on_classes_and_slice_values(read, count):
    many = [f"v{number}" for number in range(count)]

    assert "1,000 values" in read.problem(frame("sick " * count, s=many), slices="s")
    assert "1,000 classes" in read.problem(frame(" ".join(many)), positive_class="v0", one_vs_rest=True)


def test_a_thousand_slice_values_are_allowed(read):
    assert read.columns(frame("sick " * 1000, s=range(1000)), slices="s")["s"] == list(map(str, range(1000)))


def test_a_dataset_may_name_its_own_columns(read):
    dataset = {"path": read.file("truth,p,v\nsick,1,3\n"), "label": "truth", "weight": "v"}

    assert read.columns(dataset, weight="w") == {"label": [1], "m": [1], "weight": [3]}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("y,p\nsick,0.9\nwell,0.1\ny,p\nwell,0.2\n", {}),
        ("y,p\nsick,sick\nwell,sick\ny,p\nwell,well\n", {"models": HARD, "one_vs_rest": True}),
        ("y,p\na,a\nb,b\nY,P\nc,c\n", {"models": HARD, "positive_class": None}),
    ],
)
def test_a_repeated_header_is_not_a_case(read, text, keys):
    assert read.problems(read.file(text), **keys)[0].startswith("d.csv:4: the header is repeated here")


def test_columns_may_be_named_as_their_classes_are(read):
    keys = {"label": 0, "positive_class": 1, "models": {"m": {"prediction": 1}}}

    assert read.columns(read.file("0,1\n0,1\n1,1\n0,0\n"), **keys) == {"label": [0, 1, 0], "m": [1, 1, 0]}


@pytest.mark.parametrize("positive", ["1", "1,0"])
def test_whole_classes_may_have_a_decimal_comma(read, positive):
    file = read.file("y;p\n1,0;0,9\n0,0;0,1\n0;0,2\n")

    assert read.columns(file, positive_class=positive)["label"] == [1, 0, 0]


def test_where_keeps_a_whole_number_that_has_a_decimal_comma(read):
    file = read.file("y;p;site\n1;0,9;1,0\n0;0,1;1\n0;0,2;1,5\n1;0,3;1,000\n0;0,4;10\n")

    found = read.columns(file, positive_class=1, datasets={"test": {"path": str(file), "where": {"site": 1}}})

    assert found["label"] == [1, 0]


@pytest.mark.parametrize("cut", [50, {"name": "live", "value": {"m": 50}}])
def test_a_cut_on_another_scale_than_the_probabilities_is_refused(read, cut):
    file = read.file("y,p\nsick,90%\nwell,10%\n")

    assert "For 50%, write 0.5" in read.problem(file, thresholds=[cut])
    assert read.inputs(file, thresholds=["50%", 1.01, -1]).probability_models == {"m"}
    assert not read.inputs(
        file, thresholds=[cut], models={"m": {"score": "p", "probability": False}}
    ).probability_models


def test_scores_that_need_a_cut_say_why_they_are_not_probabilities(read):
    assert '1.001 in column "p" is not from 0 to 1' in read.problem(read.file("y,p\nsick,1.001\nwell,0\n"))


@pytest.mark.parametrize("text", ["y,p\nsick,7%\nwell,12.345%\n", "y;p\nsick;7%\nwell;12,3450%\n"])
def test_percentages_are_the_decimals_that_they_stand_for(read, text):
    assert read.columns(read.file(text))["m"] == [0.07, 0.12345]


def test_a_blank_in_a_joined_file_is_told_as_a_blank(read):
    labels, scores = read.file("id,y\n1,sick\n2,well\n"), read.file("id,p\n2,\n1,0.9\n", "e.csv")
    problem = read.problem({"path": labels, "join": scores, "key": "id"})

    assert problem.startswith('e.csv:2: column "p" has a missing value\n')


def test_a_pivot_tables_blank_is_missing_unless_the_spec_makes_it_a_class(read):
    data = frame("sick (blank)")

    assert 'has a missing value, "(blank)"' in read.problem(data)
    assert read.columns(data, negative_class="(blank)")["label"] == [1, 0]
    assert read.columns(data, class_names={"(blank)": "well"})["label"] == [1, 0]
