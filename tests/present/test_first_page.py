"""Page 1 and summary.md. Counts are taken from the data, not from the results."""

import re
from functools import cache
from html import unescape

import numpy as np
import pandas as pd
import pytest

import reportgen
from benchmarks.findings.risk_scenarios import Site, challenger, sites
from reportgen.judge.conclude import reopened
from reportgen.present.summary import summary_html, summary_markdown
from reportgen.present.wording import Wording
from tests.present.hard_cases import CASES, NAMES, binary, evaluated, multiclass, scored
from tests.present.reading import page_html, text_of

FEW = {"bootstrap": {"resamples": 200}}


def first_page(results, templates=None):
    """As HTML, with the contents below it."""
    html = page_html(results, templates)
    return html[html.index('<section id="summary"') : html.index("</nav>")]


@cache
def words(name):
    return text_of(first_page(evaluated(name)))


def of_world(world):
    frame, spec = world(np.random.default_rng(0))
    return frame, reportgen.evaluate(spec | FEW, data={"test": frame})


def answer(results, id):
    return next(answer for answer in Wording(results).answers if answer.id == id)


@pytest.mark.parametrize(
    ("name", "severity", "statement"),
    [
        ("perfect", "concern", "Its probabilities are too high."),
        ("useless", "concern", "It is less accurate than the charlatan, and shows no skill."),
        ("useless", "concern", "Its scores are not shown to tell the classes apart."),
        ("constant", "concern", "It gives the same answers as the charlatan."),
        ("backwards", "concern", "Its answers are worse than guessing."),
        ("backwards", "concern", "Its scores rank the cases backwards."),
        ("mostly_positive", "note", "Its accuracy is partly imbalance."),
        ("no_positives", "note", "Its skill cannot be judged."),
        ("unreachable", "concern", "Its answers cannot be judged."),
        ("review", "concern", "It costs more than having no model."),
        ("review", "concern", "It is worse than production."),
        ("abstaining", "concern", "It abstains more on “fraud” cases."),
        ("crowded", "concern", "It is worse than model_0."),
        ("hostile", "note", "It is better than constructor."),
    ],
)
def test_statements(name, severity, statement):
    statements = Wording(evaluated(name)).opening.statements
    assert (severity, statement) in [(each.severity, text_of(each.statement)) for each in statements]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("perfect", "catches all 100 “fraud” cases and raises no false alarms"),
        ("typical", "Fine: ranking, skill beyond the charlatan. Too few cases to tell: calibration (within"),
        ("very_rare", "20 (0.010%) are “fraud”"),
        ("very_rare", "Above a score of 0.0071"),
        ("very_rare", "99.99%"),
        ("mostly_positive", "a charlatan who calls everything “fraud”"),
        ("mostly_positive", "none cleared"),
        ("no_positives", "there is no “fraud” case to find"),
        ("no_negatives", "with no “legit” case, there can be no false alarm"),
        ("counts", "catches 27 of 29 positive cases"),
        ("unreachable", "No cut on tuning gives the model a precision of at least 99%"),
        ("weighted", "weighted by w, which makes 50 of 3,650 “fraud”."),
        ("weighted", "100 “fraud” and 900 “legit” cases of equal weight. Intervals allow for 200 clusters"),
        ("everything", "That leaves out 50 rows that await their labels and 10 rows with ignored labels."),
        ("copied", "The rows of test are a copy of those of train."),
        ("coded", "100 (10.0%) are positive, that is, labelled “1”"),
        ("coded", "catches 25 of 100 positive cases"),
        ("coded", "0.090 (giving every case the prevalence)"),
        ("no_false_alarm", "60 “legit” cases without a false alarm do not show that there are none"),
        ("guaranteed", "chosen on tuning to be 95% sure of a sensitivity of at least 90%"),
        ("cross_validated", "200 cases, of which 70 (35.0%)"),
        ("cross_validated", "means over 5 folds of cross-validation, repeated 3 times"),
        ("unlabelled", "has scored 1,000 rows of test, and none has a label yet"),
        ("review", "At the deployment prevalence of 0.2%"),
        ("hundred_classes", "the commonest and the least often found of 100 classes"),
    ],
)
def test_sentences(name, said):
    assert said in words(name)


@pytest.mark.parametrize("name", NAMES)
def test_concerns_come_first_each_with_a_next_step_and_nothing_open_is_called_fine(name):
    results = evaluated(name)
    opening = Wording(results).opening
    concerns = [finding.id for finding in results.findings if finding.severity == "concern"]

    assert [each.id for each in opening.statements[: len(concerns)]] == concerns
    assert all(each.next_step and each.text for each in opening.statements[: len(concerns)])
    assert all(results.finding(each.id).answer != "not_established" for each in opening.fine)


def test_the_summary_says_the_same_in_the_same_order():
    results = evaluated("review")
    opening, summary = Wording(results).opening, text_of(summary_html(results))
    statements = (each.statement for each in opening.statements)
    passages = [opening.tally, *opening.reasons, opening.scope, opening.behaviour.text, *statements, "Fine:"]

    for whole in (words("review"), summary):
        places = [re.sub(r"\s", "", whole).index(re.sub(r"\s", "", text_of(each))) for each in passages]
        assert places == sorted(places)
    assert len(opening.reasons) == 2


def test_a_healthy_model_with_rivals_slices_periods_and_costs_takes_at_most_380_words():
    frame, spec = challenger(6000, new=(0, 0))(np.random.default_rng(0))
    frame = frame.assign(other=frame.old**1.1, g=frame.index % 3, at=frame.index // 500 + 1)
    spec |= {
        "models": {"old": "old", "other": "other", "new": "new"},
        "slices": ["g"],
        "time": {"column": "at", "by": "month"},
        "as_of": "2026-01-02",
        "checks": [{"metric": "roc_auc", "min": 0.7}, {"metric": "roc_auc", "versus": "old", "min": -0.01}],
    }
    results = reportgen.evaluate(
        spec | FEW, {"test": frame.assign(at=frame["at"].map("2025-{:02}-28".format))}
    )

    assert "concern" not in {finding.severity for finding in results.findings}
    assert len(text_of(first_page(results)).split()) <= 380


def test_the_bars_are_the_shares_in_the_data():
    frame = CASES["abstaining"]()[1]["test"]
    widths = re.findall(
        r'class="(right|unanswered)" style="width:([\d.]+)%', first_page(evaluated("abstaining"))
    )
    shares = [
        100 * (frame.says[frame.y == name] == said).mean()
        for name in ("fraud", "legit")
        for said in (name, "unsure")
    ]

    # The last is the charlatan's.
    assert [float(width) for _, width in widths] == pytest.approx([*shares, 100], abs=0.011)


def test_an_abstainer_is_said_to_abstain_before_its_catches_are_counted():
    frame = CASES["abstaining"]()[1]["test"]
    answered = frame[frame.says != "unsure"]

    assert f"abstains on {len(frame) - len(answered)} cases. Among the others, it catches" in words(
        "abstaining"
    )
    assert f"against {(answered.y == 'legit').mean():.1%} on the cases that it answers" in words("abstaining")
    assert f"accuracy would be {(frame.says == frame.y).mean():.1%}" in words("abstaining")


def test_a_model_that_answers_nothing_is_a_concern():
    spec, data = CASES["abstaining"]()
    opening = Wording(reportgen.evaluate(spec, {"test": data["test"].assign(says="unsure")})).opening

    assert "abstains on every case" in opening.behaviour.text
    assert [(each.id, each.severity) for each in opening.statements] == [("beats_chance", "concern")]


def test_a_misjudged_group_is_given_with_its_counts():
    frame, results = of_world(sites(*[Site(2000)] * 3, Site(2000, offset=0.8, error=-0.8)))
    said, group = answer(results, "misjudged_slice"), frame[frame.g == 3]

    assert text_of(said.statement) == "It understates the risk for g = 3."
    assert f"expects {group.p.sum():.0f} positive cases there, and {group.y.sum()} occurred" in said.text
    assert re.search('class="evidence" href="#(slices|validation)"', first_page(results))


@pytest.mark.parametrize(
    ("offset", "error", "advice"), [(0, 1, "Mend its probabilities"), (2.5, -1, "would widen")]
)
def test_recalibrating_is_advised_only_where_it_would_narrow_the_gap(offset, error, advice):
    # The model does not know that the small group is so risky, or wrongly thinks that it is.
    said = answer(of_world(sites(*[Site(3000)] * 3, Site(1500, offset, error=error)))[1], "uneven_errors")

    assert text_of(said.statement) == "Its false alarms fall more heavily on g = 3."
    assert advice in said.next_step


def test_several_labels_are_counted_together_and_the_weakest_leads():
    random = np.random.default_rng(0)
    truth = random.random((2000, 6)) < 0.1
    said = np.where(random.random(truth.shape) < [0.9, 0.9, 0.9, 0.9, 0.9, 0.3], truth, False)
    said[:50, 0] = True
    frame = pd.DataFrame(
        np.hstack([truth, said]) * 1, columns=[*"abcdef", *(f"p_{name}" for name in "abcdef")]
    )
    spec = {
        "multi_label": True,
        "classes": [*"abcdef"],
        "label": "{class}",
        "models": {"m": {"scores": "p_{class}"}},
    }
    page = text_of(first_page(reportgen.evaluate(spec | FEW, {"test": frame})))
    wrong = (said & ~truth).sum()

    assert f"finds {(truth & said).sum():,} of {truth.sum():,} true labels and gives {wrong} wrong" in page
    assert f"gives no label Cases The model Charlatan {truth[:, 5].sum()} “f”" in page
    assert f"It finds {said[:, 5].sum()} of {truth[:, 5].sum()} such cases" in page
    assert f"{1 - truth.mean():.1%} Balanced accuracy" in page


def test_a_check_on_a_gap_is_shown_with_the_rates_behind_it():
    checks = [{"metric": "fpr", "gap": "g", "max": 0.9}]
    frame, results = of_world(sites(Site(500), Site(500, offset=1.5), checks=checks))
    low, high = (frame.p[frame.y == 0] > 0.2).groupby(frame.g).mean()

    assert f"is {high:.1%} for g = 1, against {low:.1%} for g = 0" in text_of(first_page(results))


def test_a_rival_that_ranks_better_and_costs_more_is_said_to():
    said = answer(of_world(challenger(4000, old=(1, 0), new=(0, -1.8)))[1], "better_model")

    assert (said.severity, text_of(said.statement)) == (
        "concern",
        "It ranks better than old, but decides worse.",
    )
    assert "choose one for this model" in said.next_step


def test_a_real_but_tiny_gain_is_called_tiny():
    frame = scored(20_000, 10_000, models=1)
    frame["p1"] = frame.p0.round(1)
    spec, data = binary(frame, models={"rounded": "p1", "exact": "p0"}, thresholds=[0.45], **FEW)
    said = answer(reportgen.evaluate(spec, data=data), "better_model")

    assert text_of(said.statement) == "It is better than rounded, but by too little to matter."


def test_rows_dated_in_the_future_are_counted():
    frame = scored().assign(at=lambda f: np.where(f.index < 10, "2031-01-01", "2026-03-15"))
    spec, data = binary(frame, time={"column": "at", "by": "month"}, as_of="2026-04-01", **FEW)

    assert "leaves out 10 rows dated in the future" in summary_markdown(reportgen.evaluate(spec, data=data))


@pytest.mark.parametrize(
    ("name", "is_concern", "severity"), [("useless", "false", "concern"), ("typical", "true", "none")]
)
def test_a_theme_rewords_an_answer_but_does_not_decide_how_bad_it_is(tmp_path, name, is_concern, severity):
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/beats_chance.html").write_text(
        f'{{% set question, verdict, is_concern = "Any good?", "See below.", {is_concern} %}}Ours.'
    )

    assert f'<p class="{severity}"><strong>Any good? See below.</strong>\nOurs.' in first_page(
        evaluated(name), tmp_path
    )


@pytest.mark.parametrize(
    ("name", "cut"), [("typical", 0.05), ("useless", 0.5), ("backwards", 0.5), ("three_positives", 0.1)]
)
def test_catches_and_false_alarms_are_those_in_the_data(name, cut):
    frame = CASES[name]()[1]["test"]
    fraud, flagged = frame.y == "fraud", frame.p0 > cut
    assert f"catches {(fraud & flagged).sum()} of {fraud.sum()} “fraud” cases" in words(name)
    assert f"raises {(~fraud & flagged).sum():,} false alarms" in words(name)


def test_the_class_among_the_first_two_is_counted_from_the_data():
    frame = CASES["four_classes"]()[1]["test"]
    actual = frame.y.map(["cat", "dog", "fox", "owl"].index).to_numpy()
    first_two = frame.filter(regex=r"^p\d").to_numpy().argsort(axis=1)[:, -2:]
    assert f"among its first 2 for {(first_two == actual[:, None]).any(axis=1).mean():.1%}" in words(
        "four_classes"
    )


def test_page_one_says_when_late_labels_make_an_older_period_the_latest():
    frame = scored().assign(at=lambda f: (f.index % 4 + 1).map("2026-{:02}-15".format))
    frame.loc[frame["at"] > "2026-04", "y"] = None
    spec, data = binary(frame, missing="pending", time={"column": "at", "by": "month"})
    summary = summary_markdown(reportgen.evaluate(spec | {"bootstrap": {"resamples": 200}}, data=data))
    assert "After March 2026, too few labels have arrived to judge by" in summary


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


def test_a_screen_gives_every_finding_in_full():
    results = evaluated("overfull")
    html = page_html(results, for_print=False)
    page = text_of(html[html.index('<section id="summary"') : html.index("</section>")])

    assert all(text_of(each.text) in page for each in Wording(results).opening.statements)


def test_every_slice_that_is_red_for_its_errors_is_named():
    frame, results = of_world(sites(Site(4000, offset=1), Site(4000), Site(4000, offset=-1)))
    said = answer(results, "uneven_errors")
    misses = (frame.p[frame.y == 1] <= 0.2).groupby(frame.g).mean()
    alarms = (frame.p[frame.y == 0] > 0.2).groupby(frame.g).mean()

    assert all(f"g = {rates.idxmax()}" in text_of(said.statement + said.text) for rates in (misses, alarms))


@pytest.mark.parametrize(("given", "said"), [(0, "exactly 0 or 1"), (1e-30, "all but certain")])
def test_a_probability_is_called_exact_only_where_log_loss_is_undefined(given, said):
    spec, data = multiclass(["cat", "dog", "fox"], 300, **FEW)
    data["test"].loc[0, ["p0", "p1", "p2", "y"]] = [1, given, 0, "dog"]

    assert said in answer(reportgen.evaluate(spec, data=data), "miscalibrated").text


@pytest.mark.parametrize(("rows", "is_asked"), [(100, True), (2000, False)])
def test_more_labels_are_asked_for_only_where_they_could_show_a_skill(rows, is_asked):
    # Right for 52% of each class.
    frame = pd.DataFrame({"y": np.repeat(["fraud", "legit"], rows // 2)})
    frame["says"] = frame.y.where(frame.index % 25 < 13, frame.y[::-1].to_numpy())
    spec, data = binary(frame, models={"rule": {"prediction": "says"}}, **FEW)

    assert ("Label more" in answer(reportgen.evaluate(spec, data=data), "beats_chance").next_step) == is_asked


def test_a_slice_of_three_classes_is_set_against_guessing_a_third():
    spec, data = multiclass(["cat", "dog", "fox"], 2000, slices=["site"], **FEW)
    frame, random = data["test"], np.random.default_rng(0)
    frame["says"] = frame.y.where(frame.site == "north", random.permutation(frame.y))
    results = reportgen.evaluate(spec | {"models": {"rule": {"prediction": "says"}}}, data=data)

    assert "perhaps no better than guessing" in answer(results, "weak_slice").text


def test_a_rival_that_loses_only_in_a_slice_is_said_to():
    frame = scored(6000, 1200, 2, models=3).assign(g=lambda f: np.where(f.index % 12, "most", "west"))
    frame["p0"] = frame.p0.where(frame.g == "most", frame.p0[::-1].to_numpy())
    spec, data = binary(frame, models={"old": "p2", "new": "p0"}, slices=["g"], **FEW)
    said = answer(reportgen.evaluate(spec, data=data), "worse_in_slice")

    assert text_of(said.statement) == "It is worse than old for g = west."


def test_a_single_false_alarm_is_given_no_rate():
    spec = {"datasets": {"paper": {"counts": {"tp": 78, "fp": 1, "fn": 12, "tn": 9}}}}
    assert "and raises 1 false alarm. " in text_of(first_page(reportgen.evaluate(spec | FEW)))
