"""The hard cases, whose sentences must stay true. Counts are taken from the data, not from the results."""

import re
from functools import cache
from html import unescape
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.present.summary import summary_markdown
from tests.present.hard_cases import CASES, NAMES, binary, evaluated, scored
from tests.present.reading import page_html, sections_of, text_of


@cache
def words(name):
    return text_of(page_html(evaluated(name)))


@pytest.mark.parametrize("name", NAMES)
def test_nothing_of_the_program_shows(name):
    assert not re.findall(
        r"\b(?:None\b(?! is| stands)|(?:nan|inf)\b)|\(\)|\.\.|(?<![\d.,])1 (?:rows|cases|points)\b",
        words(name),
    )
    assert not re.findall(r".{20}(?: [.,;:)]|\( )(?!\d)", words(name))
    assert len(summary_markdown(evaluated(name))) < 7000


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("perfect", "scores do not overlap"),
        ("mostly_positive", "precision comes easily here"),
        ("balanced", "imbalance does little to flatter accuracy"),
        ("counts", "95% CI (0.8725, 0.9955)"),
        ("counts", "P-Value [Acc > NIR] 2.924e-12"),
        ("typical", "always says “legit” is right 99.0% of the time"),
        ("typical", "A blind rule matches or beats the model on accuracy"),
        ("no_false_alarm", "Were that 1%, as in use,"),
        ("perfect", "No blind rule matches the model on any of these metrics"),
        ("perfect", "Some cuts make no errors at all"),
        ("perfect", "only because these 900 “legit” cases gave no false alarm"),
        ("useless", "At no marked risk does the model beat both flagging all and none"),
        ("useless", "scores overlap almost entirely"),
        ("backwards", "matches or beats the model on all 6 metrics"),
        ("backwards", "does the model beat both flagging all and none"),
        ("history", "Find the cause of the fall first."),
        ("backwards", "A higher probability means a lower risk"),
        ("counts", "as R’s caret prints them"),
        ("crowded", "The cuts are 0.1, 0.2, 0.3, 0.5 and 0.7. At 0.1"),
        ("counts", "Cases used"),
        ("six_labels", "Charlatan. A rule that ignores the case and gives no label."),
        ("crowded", "Model model_5 expects"),
        ("review", "The cut was chosen on validation, so figures at it are optimistic there."),
        ("copied", "so their agreeing shows nothing"),
        ("review", "rows in all would probably settle it"),
        ("hundred_classes", "the most confused, 12 of 100 classes"),
        ("four_classes", "Averages cover all 4 classes."),
    ],
)
def test_sentences(name, said):
    assert said in words(name)


def test_a_chosen_cut_as_printed_gives_the_counts_shown():
    frame = CASES["guaranteed"]()[1]["test"]
    cut = float(re.search(r"The cut is ([\d.]+),", words("guaranteed"))[1])
    assert cut == evaluated("guaranteed").cuts[-1].cutoff
    assert f"raises {((frame.y == 'legit') & (frame.p0 > cut)).sum()} false alarms" in words("guaranteed")


def test_the_other_prevalence_is_worked_from_the_data():
    frame = CASES["typical"]()[1]["test"]
    caught, alarmed = ((frame.p0[frame.y == name] > 0.05).mean() for name in ("fraud", "legit"))
    assert (
        f"Were that 50%, with the model unchanged, its precision would be {caught / (caught + alarmed):.1%}"
        in words("typical")
    )
    assert f"its accuracy would be {(caught + 1 - alarmed) / 2:.1%}" in words("typical")


def test_fixed_and_broken_cases_are_those_in_the_data():
    frame = CASES["crowded"]()[1]["march"]
    old, new = ((frame[column] > 0.1) == (frame.y == "fraud") for column in ("p0", "p5"))
    said = f"fixes {(new & ~old).sum()} cases that model_0 gets wrong, and breaks {(old & ~new).sum()} that"
    assert said in words("crowded")


def test_the_top_tenth_and_gini_are_those_in_the_data():
    frame = CASES["guaranteed"]()[1]["test"]
    is_fraud = frame.y == "fraud"
    found = is_fraud[frame.p0.nlargest(100).index].sum() / is_fraud.sum()
    auc = (frame.p0[is_fraud].to_numpy()[:, None] > frame.p0[~is_fraud].to_numpy()).mean()
    assert f"The first 10.0% of cases hold {found:.1%} of the “fraud” ones" in words("guaranteed")
    assert f"Gini is {2 * auc - 1:.3f}" in words("guaranteed")


@pytest.mark.parametrize("waiting", [0, 300])
def test_the_share_flagged_has_a_fraction_only_when_the_matrix_holds_every_row(waiting):
    frame = scored()
    frame.loc[frame.index < waiting, "y"] = None
    spec, data = binary(frame, missing="pending", bootstrap={"resamples": 200})
    text = text_of(page_html(reportgen.evaluate(spec, data=data)))
    flagged = (frame.p0[waiting:] >= 0.5).sum()
    assert bool(re.search(rf"\b{flagged}\W+{1000 - waiting:,}\b", text)) == (not waiting)


def test_carets_block_leaves_out_the_rows_that_await_a_label():
    frame = scored()
    frame.loc[(frame.p0 > 0.5) & (frame.index % 2 == 0), "y"] = None
    spec, data = binary(frame, missing="pending", bootstrap={"resamples": 200})
    flagged = (frame.dropna().p0 > 0.5).mean()
    assert f"Detection Prevalence {flagged:.4f}" in text_of(page_html(reportgen.evaluate(spec, data=data)))


def test_a_small_p_value_beside_an_interval_that_holds_zero_is_explained():
    spec, data = binary(scored(models=2), models={"old": "p1", "new": "p0"}, bootstrap={"resamples": 200})
    results = reportgen.evaluate(spec, data=data)
    assert "can reject too readily" not in page_html(results)
    for row in results.rows:
        if (row.metric, row.versus) == ("roc_auc", "old"):
            row.lower = -0.001
    assert "That would pass for significant, but the test can reject too readily" in text_of(
        page_html(results)
    )


@pytest.mark.parametrize("name", ["everything", "four_classes", "abstaining", "perfect"])
def test_formal_terms_leave_no_plain_one(name):
    results = evaluated(name)
    formal = results.model_copy(update={"look": results.look.model_copy(update={"terms": "formal"})})
    text = text_of(page_html(formal)) + summary_markdown(formal)
    plain_terms = r"\b(?:charlatan|contrarian|coin|blind|guessing|false alarm|catch|caught|a miss\b)"
    assert "majority-class baseline" in text
    assert not re.findall(f".{{30}}{plain_terms}", text, re.IGNORECASE)


def test_even_classes_get_a_few_lines_on_imbalance():
    assert list(sections_of(evaluated("balanced"))["imbalance"].parts) == ["lead"]


def test_the_textbook_example_shows_every_figure_that_the_book_prints():
    results = reportgen.evaluate(Path(__file__).parents[2] / "specs/cimp_as_printed.yaml")
    block = page_html(results).partition("Classical statistics")[2]
    lines = (
        re.findall(r"<t[hd].*?>(.*?)</t[hd]>", line) for line in re.findall(r"<tr>.*?</tr>", block, re.DOTALL)
    )
    shown = {unescape(cells[0]): list(map(unescape, cells[1:])) for cells in lines}
    assert {
        "Accuracy": ["0.9846", "0.9630"],
        "95% CI": ["(0.9455, 0.9981)", "(0.8725, 0.9955)"],
        "No Information Rate": ["0.5154", "0.5370"],
        "P-Value [Acc > NIR]": ["< 2.2e-16", "2.924e-12"],
        "Kappa": ["0.9692", "0.9259"],
        "Mcnemar’s Test P-Value": ["0.4795", "0.4795"],
        "Sensitivity": ["0.9701", "0.9310"],
        "Specificity": ["1.0000", "1.0000"],
        "Pos Pred Value": ["1.0000", "1.0000"],
        "Neg Pred Value": ["0.9692", "0.9259"],
        "Prevalence": ["0.5154", "0.5370"],
        "Detection Rate": ["0.5000", "0.5000"],
        "Detection Prevalence": ["0.5000", "0.5000"],
        "Balanced Accuracy": ["0.9851", "0.9655"],
    }.items() <= shown.items()


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        ("counts", "imbalance thresholds"),
        ("no_positives", "thresholds calibration"),
        ("typical", "imbalance thresholds ranking calibration decisions"),
        (
            "review",
            "imbalance thresholds ranking scorecard comparison datasets calibration decisions slices "
            "validation",
        ),
        ("four_classes", "imbalance classes calibration slices"),
        ("cross_validated", "imbalance thresholds ranking comparison folds calibration decisions"),
        ("abstaining", "imbalance thresholds abstentions decisions"),
        ("unlabelled", "scores"),
        ("six_labels", "imbalance labels comparison slices"),
    ],
)
def test_a_section_with_nothing_to_say_is_left_out(name, sections):
    assert set(sections_of(evaluated(name))) == set(sections.split())


def test_of_many_labels_the_weakest_lead_a_short_table():
    frame = CASES["sixty_labels"]()[1]["test"]
    aucs = {name: roc_auc_score(frame[name], frame[f"new_{name}"]) for name in frame.filter(regex="^tag")}
    table = words("sixty_labels").partition("does on each label")[2]
    shown = re.findall(r"(tag\d+) (\d+) (\d\.\d{3})", table)
    weakest = sorted(aucs, key=aucs.get)[:10]
    assert len(shown) == 20
    assert weakest[0] == "tag3"
    assert shown[:10] == [(name, str(frame[name].sum()), f"{aucs[name]:.3f}") for name in weakest]
