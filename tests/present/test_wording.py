"""The hard cases, whose sentences must stay true. Counts are taken from the data, not from the results."""

import re
from functools import cache
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.judge.conclude import reopened
from reportgen.present.summary import summary_html, summary_markdown
from reportgen.present.text import plain, sentence_of
from reportgen.present.wording import Wording
from tests.present.hard_cases import CASES, NAMES, binary, evaluated, scored
from tests.present.reading import page_html, sections_of, text_of

IMBALANCE = "Is the accuracy just imbalance?"
RANKING = "Do its scores tell the classes apart?"
TRUST = "Can its probabilities be trusted?"
COSTS = "Does it save costs?"


def answers(results):
    return {plain(sentence_of(answer.question)): answer for answer in Wording(results).answers}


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
    ("name", "question", "verdict"),
    [
        ("perfect", IMBALANCE, "No."),
        ("perfect", RANKING, "Yes."),
        ("perfect", TRUST, "No, they are too high."),
        ("useless", IMBALANCE, "It is less accurate than the charlatan, and shows no skill."),
        ("useless", RANKING, "Not established."),
        ("constant", IMBALANCE, "Yes."),
        ("hard_labels", IMBALANCE, "Yes."),
        ("backwards", IMBALANCE, "It is worse than guessing."),
        ("backwards", RANKING, "Backwards."),
        ("history", IMBALANCE, "It is less accurate than the charlatan, and shows little skill."),
        ("mostly_positive", IMBALANCE, "Partly."),
        ("no_positives", IMBALANCE, "Cannot be judged."),
        ("unreachable", IMBALANCE, "Cannot be judged."),
        ("typical", TRUST, "Not established."),
        ("three_positives", TRUST, "Not established."),
        ("balanced", "Does it beat guessing?", "Yes."),
        ("review", COSTS, "No, it costs more than having no model."),
        ("abstaining", "Does it answer every case?", "No, and it abstains more on “fraud” cases."),
        ("unlabelled", "What does it do?", "It cannot be judged yet."),
        ("crowded", "Is it better than model_0?", "No, it is worse."),
        ("hostile", "Is it better than constructor?", "Yes."),
    ],
)
def test_answers(name, question, verdict):
    assert plain(sentence_of(answers(evaluated(name))[question].verdict)) == verdict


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
        ("no_positives", "there is no “fraud” case to find"),
        ("no_negatives", "with no “legit” case, there can be no false alarm"),
        ("counts", "catches 27 of 29 positive cases"),
        ("counts", "95% CI (0.8725, 0.9955)"),
        ("counts", "P-Value [Acc > NIR] 2.924e-12"),
        ("unreachable", "No cut on tuning gives the model a precision of at least 99%"),
        ("weighted", "weighted by w, which makes 50 of 3,650 “fraud”."),
        (
            "weighted",
            "as much as 100 “fraud” and 900 “legit” cases of equal weight. Intervals allow for 200 clusters",
        ),
        ("typical", "always says “legit” is right 99.0% of the time"),
        ("typical", "In accuracy, “legit” cases count for 99.0%; in balanced accuracy, for half"),
        ("typical", "A blind rule matches or beats the model on accuracy"),
        ("balanced", "Were that 1%"),
        ("perfect", "No blind rule matches the model on any of these metrics"),
        ("perfect", "Some cuts make no errors at all"),
        ("perfect", "only because these 900 “legit” cases gave no false alarm"),
        ("useless", "At no risk shown does the model beat both flagging all and none"),
        ("useless", "scores overlap almost entirely"),
        ("backwards", "matches or beats the model on all 6 metrics"),
        ("backwards", "A higher probability means a lower risk"),
        ("three_positives", "With only 3 “fraud” cases, go by the intervals"),
        ("counts", "as R’s caret prints them"),
        ("crowded", "The cuts are 0.1, 0.2, 0.3, 0.5 and 0.7; no rows sit exactly"),
        ("crowded", "Model model_5 expects"),
        ("review", "The cut was chosen on validation, so figures at it are optimistic there."),
        ("thirty_classes", "The lowest is “species number 20”: it finds 3 of 14 cases"),
        ("everything", "That leaves out 50 rows that await their labels and 10 rows with ignored labels."),
        ("copied", "The rows of test are a copy of those of train. These figures are optimistic"),
        ("copied", "so their agreeing shows nothing"),
        ("coded", "100 (10.0%) are positive, that is, labelled “1”"),
        ("coded", "catches 25 of 100 positive cases"),
        ("coded", "Charlatan 0.090a"),
        ("coded", "The charlatan gives no probabilities, so this is for giving every case the prevalence."),
        ("no_false_alarm", "60 “legit” cases without a false alarm do not show that there are none"),
        ("guaranteed", "chosen on tuning to be 95% sure of a sensitivity of at least 90%"),
        ("cross_validated", "200 cases, of which 70 (35.0%)"),
        ("cross_validated", "means over 5 folds of cross-validation, repeated 3 times"),
        ("unlabelled", "has scored 1,000 rows of test, and none has a label yet"),
        ("review", "At the deployment prevalence of 0.2%"),
        ("review", "Of 4 checks, 1 fails, 1 is inconclusive and 2 pass."),
        ("review", "rows in all would probably settle it"),
        ("hundred_classes", "has a balanced accuracy of 0.010"),
        ("hundred_classes", "the weakest and the largest, 12 of 100 classes"),
        ("four_classes", "Averages cover all 4 classes."),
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


def test_an_abstainer_and_its_charlatan_are_judged_on_the_same_cases():
    frame = CASES["abstaining"]()[1]["test"]
    answered = frame[frame.says != "unsure"]
    assert f"It answers {len(answered) / len(frame):.1%}" in words("abstaining")
    assert f"commonest class is {(answered.y == 'legit').mean():.1%} accurate" in words("abstaining")
    assert f"accuracy would be {(frame.says == frame.y).mean():.1%}" in words("abstaining")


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


def test_the_class_among_the_first_two_is_counted_from_the_data():
    frame = CASES["four_classes"]()[1]["test"]
    actual = frame.y.map(["cat", "dog", "fox", "owl"].index).to_numpy()
    first_two = frame.filter(regex=r"^p\d").to_numpy().argsort(axis=1)[:, -2:]
    assert f"among its first 2 for {(first_two == actual[:, None]).any(axis=1).mean():.1%}" in words(
        "four_classes"
    )


def test_a_real_but_tiny_gain_is_called_tiny():
    frame = scored(20_000, 10_000, models=1)
    frame["p1"] = frame.p0.round(1)
    spec, data = binary(frame, models={"rounded": "p1", "exact": "p0"}, bootstrap={"resamples": 200})
    answer = answers(reportgen.evaluate(spec, data=data))["Is it better than rounded?"]
    assert answer.verdict == "Yes, but by too little to matter."


def test_a_model_that_wins_overall_is_said_to_lose_where_it_does():
    frame = scored(4000, 1200, models=4).assign(channel=lambda f: np.where(f.index % 8, "shop", "web"))
    web = frame.channel == "web"
    frame.loc[web, ["p0", "p3"]] = frame.loc[web, ["p3", "p0"]].to_numpy()
    spec, data = binary(frame, models={"main": "p3", "new": "p0"}, slices=["channel"])
    results = reportgen.evaluate(spec | {"bootstrap": {"resamples": 200}}, data=data)
    answer = answers(results)["Is it better than main?"]
    assert results.finding("worse_in_slice").subjects == ["channel=web"]
    assert text_of(answer.verdict) == "Yes overall, but it is worse for channel = web."
    assert answer.is_concern
    assert evaluated("long_names").finding("worse_in_slice").answer != "yes"


def test_page_one_says_when_late_labels_make_an_older_period_the_latest():
    frame = scored().assign(at=lambda f: (f.index % 4 + 1).map("2026-{:02}-15".format))
    frame.loc[frame["at"] > "2026-04", "y"] = None
    spec, data = binary(frame, missing="pending", time={"column": "at", "by": "month"})
    summary = summary_markdown(reportgen.evaluate(spec | {"bootstrap": {"resamples": 200}}, data=data))
    assert "After March 2026, too few labels have arrived to judge by" in summary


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


def test_bad_news_comes_first():
    found = Wording(evaluated("everything")).answers
    concerns = [answer.id for answer in found if answer.is_concern]
    assert {"pays_costs", "better_model"} <= set(concerns)
    assert [answer.id for answer in found][: len(concerns) + 1] == [*concerns, "behaviour"]


@pytest.mark.parametrize("name", ["everything", "four_classes", "abstaining", "perfect"])
def test_formal_terms_leave_no_plain_one(name):
    results = evaluated(name)
    formal = results.model_copy(update={"look": results.look.model_copy(update={"terms": "formal"})})
    text = text_of(page_html(formal)) + summary_markdown(formal)
    plain_terms = r"\b(?:charlatan|contrarian|coin|blind|guessing|false alarm|catch|caught|a miss\b)"
    assert "majority-class baseline" in text
    assert not re.findall(f".{{30}}{plain_terms}", text, re.IGNORECASE)


def test_even_classes_get_a_few_lines_on_imbalance():
    assert list(sections_of(evaluated("balanced"))["imbalance"].parts) == ["lead", "prevalence_lead"]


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
        ("review", "imbalance thresholds ranking scorecard comparison datasets calibration decisions slices"),
        ("four_classes", "imbalance classes calibration slices"),
        ("cross_validated", "imbalance thresholds ranking comparison folds calibration decisions"),
        ("abstaining", "imbalance thresholds abstentions decisions"),
        ("unlabelled", "scores"),
    ],
)
def test_a_section_with_nothing_to_say_is_left_out(name, sections):
    assert list(sections_of(evaluated(name))) == sections.split()


def test_figures_from_training_data_are_called_optimistic():
    results = evaluated("review")
    headline = results.headline.model_copy(update={"dataset": "train"})
    on_train = reopened(results.model_copy(update={"headline": headline, "findings": []}))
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


def test_a_model_that_answers_nothing_is_said_to():
    spec, data = CASES["abstaining"]()
    said = answers(reportgen.evaluate(spec, {"test": data["test"].assign(says="unsure")}))
    assert "abstains on every case" in said["What does it do?"].text
    assert "Does it answer every case?" not in said
