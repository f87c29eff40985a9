"""The hard cases, whose sentences must stay true. Counts are taken from the data, not from the results."""

import re
from functools import cache
from html import unescape

import pytest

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
        ("weighted", "cases are weighted by w. Intervals allow for 200 clusters of card."),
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
