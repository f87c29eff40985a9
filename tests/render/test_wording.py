"""The hard cases, whose sentences must stay true. Counts are taken from the data, not from the results."""

import re
from functools import cache
from html import unescape
from pathlib import Path

import pytest

import reportgen
from reportgen.render.document import Document
from reportgen.render.page import Page
from reportgen.render.summary import summary_html, summary_markdown
from reportgen.render.text import plain
from tests.render.hard_cases import CASES, NAMES, evaluated

IMBALANCE = "Is the accuracy just imbalance?"
RANKING = "Do its scores tell the classes apart?"
TRUST = "Can its probabilities be trusted?"
WEAKEST = "Where is it weakest?"


@cache
def document(name):
    return Document(evaluated(name))


def answers(name):
    return {plain(answer.question): answer for answer in document(name).opening.answers}


@cache
def words(name):
    html = Page(document(name), None).html(for_print=True, has_pdf=True)
    html = re.sub(r"<style>.*?</style>|<pre>.*?</pre>|</?(i|bdi|wbr)>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


@pytest.mark.parametrize("name", NAMES)
def test_nothing_of_the_program_shows_and_every_chart_says_what_it_found(name):
    assert not re.findall(r"\b(?:None|nan|inf)\b|\(\)|\.\.|\b1 (?:rows|cases)\b", words(name))
    assert all(figure.title and figure.remark for figure in document(name).figures)
    assert len(summary_markdown(evaluated(name))) < 6000


@pytest.mark.parametrize(
    ("name", "question", "verdict"),
    [
        ("perfect", IMBALANCE, "No."),
        ("perfect", RANKING, "Yes."),
        ("perfect", TRUST, "No."),
        ("useless", IMBALANCE, "No skill is established."),
        ("useless", RANKING, "Not established."),
        ("constant", IMBALANCE, "Yes."),
        ("hard_labels", IMBALANCE, "Yes."),
        ("backwards", IMBALANCE, "It is worse than guessing."),
        ("backwards", RANKING, "Backwards."),
        ("history", IMBALANCE, "Mostly."),
        ("mostly_positive", IMBALANCE, "Partly."),
        ("no_positives", IMBALANCE, "Cannot be judged."),
        ("unreachable", IMBALANCE, "Cannot be judged."),
        ("typical", TRUST, "No fault shows."),
        ("three_positives", TRUST, "Not established."),
        ("review", WEAKEST, "One slice is clearly weaker."),
        ("many_slices", WEAKEST, "No slice is clearly weaker."),
        ("crowded", "Is it better than model_0?", "No, it is worse."),
        ("hostile", "Is it better than constructor?", "Yes."),
    ],
)
def test_answers(name, question, verdict):
    assert answers(name)[question].verdict == verdict


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("perfect", "catches all 100 “fraud” cases"),
        ("perfect", "raises no false alarms"),
        ("perfect", "scores do not overlap"),
        ("constant", "gives exactly the same answers"),
        ("backwards", "Is the score column, or its direction, the wrong one?"),
        ("very_rare", "20 (0.010%) are “fraud”"),
        ("very_rare", "is 99.99% accurate"),
        ("very_rare", "Above a score of 0.0071"),
        (
            "mostly_positive",
            "calls everything “fraud” is 90.0% accurate, raises a false alarm on every “legit” case",
        ),
        ("mostly_positive", "precision comes easily here"),
        ("balanced", "imbalance does little to flatter accuracy"),
        ("no_positives", "there is no “fraud” case to catch"),
        ("no_negatives", "there is no “legit” case on which to raise a false alarm"),
        ("counts", "catches 27 of 29 positive cases"),
        ("counts", "95% CI (0.8725, 0.9955)"),
        ("counts", "P-Value [Acc > NIR] 2.924e-12"),
        ("unreachable", "No cut on tuning gives the model a precision of at least 99%"),
        ("weighted", "weighted by w, which makes 50 of 3,650 “fraud”. Intervals allow for 200 clusters"),
        ("typical", "always says “legit” is right 99.0% of the time"),
        ("typical", "In accuracy, “legit” cases count for 99.0%; in balanced accuracy, for half"),
        ("typical", "Sensitivity (“fraud” cases caught)"),
        ("typical", "A blind rule matches or beats the model on accuracy"),
        ("balanced", "accuracy and balanced accuracy are the same"),
        ("balanced", "Were that 1%"),
        ("perfect", "can match the model on sensitivity or specificity, but not on both"),
        ("perfect", "Some cuts make no errors at all"),
        ("perfect", "precision and accuracy are an exception"),
        ("useless", "At no risk shown does the model beat both flagging all and none"),
        ("useless", "scores overlap almost entirely"),
        ("backwards", "matches or beats the model on all 9 metrics"),
        ("backwards", "a higher probability means a lower risk"),
        ("three_positives", "With only 3 “fraud” cases, go by the intervals"),
        ("counts", "as R’s caret prints them"),
        ("crowded", "The cuts are 0.1, 0.2, 0.3, 0.5 and 0.7, fixed in advance; no rows sit exactly"),
        ("crowded", "Model model_5 expects"),
        ("review", "The cut was chosen on validation, so figures at it are optimistic there."),
        ("thirty_classes", "Class “species number 20”: it finds 3 of 14 cases"),
        ("history", "over 4 runs"),
        ("review", "It is region = west"),
        ("review", "Slice region = island has no “fraud” cases and cannot be judged."),
        ("review", "At the deployment prevalence of 0.2%"),
        ("review", "Of 4 checks, 1 fails, 1 is inconclusive and 2 pass."),
        ("review", "rows in all would settle it"),
        ("many_slices", "the weakest and the largest, 40 of 50 slices"),
        ("hundred_classes", "has a balanced accuracy of 0.010"),
        ("hundred_classes", "the weakest and the largest, 12 of 100 classes"),
        ("four_classes", "Averages cover all 4 classes."),
        ("history", "What changed since 15 March 2026? AUC fell from"),
    ],
)
def test_sentences(name, said):
    assert said in words(name)


@pytest.mark.parametrize(
    ("name", "cut"), [("typical", 0.05), ("useless", 0.5), ("backwards", 0.5), ("three_positives", 0.1)]
)
def test_catches_and_false_alarms_are_those_in_the_data(name, cut):
    frame = CASES[name]()[1]["test"]
    fraud, flagged = frame.y == "fraud", frame.p0 > cut
    assert f"catches {(fraud & flagged).sum()} of {fraud.sum()} “fraud” cases" in words(name)
    assert f"raises {(~fraud & flagged).sum():,} false alarms" in words(name)


def test_the_other_prevalence_is_worked_from_the_data():
    frame = CASES["typical"]()[1]["test"]
    caught, alarmed = ((frame.p0[frame.y == name] > 0.05).mean() for name in ("fraud", "legit"))
    assert (
        f"Were that 50%, with the model unchanged, its precision would be {caught / (caught + alarmed):.1%}"
        in words("typical")
    )
    assert f"its accuracy would be {(caught + 1 - alarmed) / 2:.1%}" in words("typical")


def test_many_slices_come_lowest_first_with_an_interval_for_sensitivity():
    table = document("many_slices").sections[-1].parts["forest"]
    titles = [column.title for column in table.columns]
    lines = [dict(zip(titles, line.cells, strict=True)) for line in table.lines[2:]]
    balanced = [float(line["Balanced accuracy"].text) for line in lines]
    assert balanced == sorted(balanced)
    assert all(" to " in line["Sensitivity"].detail for line in lines)


def test_the_textbook_example_shows_every_figure_that_the_book_prints():
    results = reportgen.evaluate(Path(__file__).parents[2] / "specs/cimp_as_printed.yaml")
    shown = {
        line.cells[0].text: [cell.text for cell in line.cells[1:]]
        for table in Document(results).appendix.classical.parts
        for line in table.lines
    }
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
        ("review", "imbalance thresholds ranking comparison datasets calibration decisions slices"),
        ("four_classes", "imbalance classes slices"),
    ],
)
def test_a_section_with_nothing_to_say_is_left_out(name, sections):
    assert [section.id for section in document(name).sections] == sections.split()


def test_figures_from_training_data_are_called_optimistic():
    results = evaluated("review")
    on_train = results.model_copy(
        update={"headline": results.headline.model_copy(update={"dataset": "train"})}
    )
    assert "optimistic" in summary_markdown(on_train)
    assert "optimistic" not in summary_markdown(results)


def test_markdown_shows_names_as_typed_and_makes_no_markup_of_them():
    results = evaluated("hostile")
    html = summary_html(results)
    assert results.title in unescape(html)
    assert set(re.findall(r"<(\w+)", html)) <= {
        "h2",
        "p",
        "em",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert html.count("<table>") == 2


def test_markdown_neither_links_nor_notifies():
    summary = summary_markdown(
        evaluated("counts").model_copy(update={"title": "@risk https://a.example\x1b[2J"})
    )
    assert not re.search("@risk|://|\x1b", summary)
