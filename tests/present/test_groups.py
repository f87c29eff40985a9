"""What a report says of slices and of time. Expected figures are worked out from the data."""

import re
from functools import cache
from html import unescape
from pathlib import Path

import pytest
from markupsafe import Markup
from sklearn.metrics import roc_auc_score

from reportgen.judge.conclude import reopened
from reportgen.measure.time.stored_runs import run_of
from reportgen.present.charts.figures import Figures
from reportgen.present.page import Page
from reportgen.present.wording import Wording
from reportgen.results import Results
from reportgen.results.sections import SECTIONS
from tests.present.group_cases import CASES, NAMES, evaluated


class UndrawnFigures(Figures):
    def _slot(self, figure, fill):
        return Markup()


def text(html):
    """Cells are parted by ` | `, and a footnote's letter is left out."""
    html = re.sub(r"<sup>.*?</sup>|</?(i|bdi|wbr)>", "", re.sub(r"</t[hd]>", " | ", html))
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def worded(results):
    """By id, the HTML of each answer and of each part of the two sections."""
    figures = UndrawnFigures(results, None)
    wording = Wording(results, figures=figures, for_print=True)
    found = {answer.id: f"{answer.verdict} {answer.text}" for answer in wording.answers}
    omit = [id for id in SECTIONS if id not in ("slices", "trend")]
    only = results.model_copy(update={"look": results.look.model_copy(update={"omit": omit})})
    for section in Page(only, None, figures).sections(wording):
        found |= {f"{section.id}.{name}": str(part) for name, part in section.parts.items()}
    return found


@cache
def html(name):
    return worded(evaluated(name))


def said(name, place):
    return text(html(name)[place])


def rows_of(name):
    frame = CASES[name]()[1]["test"]
    return frame.assign(is_fraud=frame.y == "fraud", is_flagged=frame.p0 > 0.5)


def auc(frame, score="p0"):
    return roc_auc_score(frame.is_fraud, frame[score])


def red_cells(name, place):
    return [text(cell) for cell in re.findall(r'fail strong">(.*?)[<(]', html(name)[place])]


@pytest.mark.parametrize("name", NAMES)
def test_nothing_of_the_program_shows_and_no_model_is_called_fair(name):
    words = " ".join(map(text, html(name).values()))

    assert not re.findall(
        r"\b(?:None|nan|inf|fair|unbiased)\b|\(\)|\.\.| [,.] |\b1 (?:rows|cases|slices)\b", words
    )


@pytest.mark.parametrize(
    ("name", "finding", "verdict"),
    [
        ("useless_slice", "weak_slice", "Yes, for region = west."),
        ("shops", "weak_slice", "Yes, for shop = shop 137."),
        ("alike", "weak_slice", "No."),
        ("tiny_gap", "weak_slice", "Only by a tiny amount."),
        ("small_gap", "weak_slice", "Yes, but perhaps by too little to matter."),
        ("only_prevalence", "weak_slice", "Not established."),
        ("one_class", "weak_slice", "Not where it can be judged."),
        ("false_alarms", "uneven_errors", "No."),
        ("uneven_classes", "uneven_errors", "No."),
        ("alike", "uneven_errors", "Yes, across these slices."),
        ("tiny_gap", "uneven_errors", "Almost."),
        ("small_gap", "uneven_errors", "Not quite."),
        ("only_prevalence", "uneven_errors", "Not established."),
        ("broken_in_the_west", "got_worse", "Yes, since about October 2026."),
        ("against_training", "got_worse", "Yes, in December 2026."),
        ("nightly", "got_worse", "Yes, since about 6 March 2026."),
        ("slid", "got_worse", "At its cut, yes, since about November 2026."),
        ("recovered", "got_worse", "It did for a time. In July and August 2026,"),
        ("tiny_fall", "got_worse", "Only by a tiny amount."),
        ("steady", "got_worse", "No sign of it."),
        ("rarer", "got_worse", "No sign of it."),
        ("few_at_the_end", "got_worse", "Not established."),
        ("steady", "scores_shifted", "No."),
        ("unlabelled", "scores_shifted", "Yes."),
        ("unlike_training", "scores_shifted", "Yes."),
    ],
)
def test_the_verdict_is_the_planted_truth(name, finding, verdict):
    assert said(name, finding).startswith(verdict)


@pytest.mark.parametrize(
    ("name", "place", "words"),
    [
        ("one_class", "weak_slice", "region = isle has no “fraud” cases"),
        ("lone_row", "slices.forest", "Also holds the rows of one other value"),
        ("pooled", "slices.forest", "(small) | 36 |"),
        ("shops", "slices.forest", "Shown are 12 of 200 slices"),
        ("shops", "slices.forest", "shop 61 |"),
        ("hard_calls", "slices.forest", "False negatives | False positives | Balanced accuracy"),
        ("uneven_classes", "slices.by_class", "site = north | dog |"),
        ("unlabelled", "slices.forest", "Flagged | | All rows | 4,800 |"),
        ("broken_in_the_west", "got_worse", "It fell most for region = west"),
        ("broken_in_the_west", "trend.slices", "AUC fell most for region = west"),
        ("against_training", "got_worse", "below the baseline, train."),
        ("patchy", "got_worse", "November and December 2026 have too few labels to judge."),
        ("patchy", "trend.lead", "May 2026 has no rows. July 2026 has too few rows to show."),
        ("patchy", "trend.lead", "The last month is unfinished."),
        ("patchy", "trend.periods", "July 2026 (too few rows to show) | |"),
        ("patchy", "trend.periods", "December 2026 (not judged, unfinished) | 600 | 0.0% | – |"),
        ("daily", "trend.periods", "results.json has all 365 days"),
        ("unlabelled", "trend.lead", "Without labels, only the scores can be followed."),
        ("nightly", "trend.lead", "six runs, dated 1 to 7 March 2026. One more was restated"),
        ("new_model", "got_worse", "Some runs were about model old"),
        ("few_at_the_end", "got_worse", "in November 2026"),
    ],
)
def test_what_is_special_is_said(name, place, words):
    assert words in said(name, place)


@pytest.mark.parametrize(
    ("name", "place"),
    [("like_training", "scores_shifted"), ("first_run", "trend.lead"), ("alike", "slices.prevalence")],
)
def test_what_has_nothing_to_say_is_left_out(name, place):
    assert place not in html(name)


def test_uneven_errors_are_given_as_shares_of_their_own_class():
    rates = rows_of("false_alarms").groupby(["is_fraud", "region"]).is_flagged.mean()
    answer = re.sub(r" \(.*?\)", "", said("false_alarms", "uneven_errors"))

    assert answer == (
        f"No. It wrongly flags {rates[False, 'west']:.1%} of “legit” cases with region = west, "
        f"against {rates[False, 'east']:.1%} elsewhere. "
        f"It misses {1 - rates[True, 'east']:.1%} of “fraud” cases with region = east, "
        f"against {1 - rates[True, 'west']:.1%} elsewhere."
    )
    assert red_cells("false_alarms", "slices.forest") == [
        f"{1 - rates[True, 'east']:.1%}",
        f"{rates[False, 'west']:.1%}",
    ]


def test_a_weak_slice_is_set_against_the_mean_of_the_others():
    aucs = {region: auc(rows) for region, rows in rows_of("useless_slice").groupby("region")}

    assert f"AUC there is {aucs['west']:.3f} (" in said("useless_slice", "weak_slice")
    assert f"against {(aucs['east'] + aucs['north']) / 2:.3f} elsewhere" in said(
        "useless_slice", "weak_slice"
    )


def precision_at(prevalence, frame):
    flagged = frame.groupby("is_fraud").is_flagged.mean()
    return prevalence * flagged[True] / (prevalence * flagged[True] + (1 - prevalence) * flagged[False])


def test_a_difference_in_precision_between_slices_is_put_down_to_prevalence():
    east, west = (rows for _, rows in rows_of("only_prevalence").groupby("region"))
    own, other, adjusted = precision_at(0.05, east), precision_at(0.4, west), precision_at(0.4, east)

    assert f"all of their difference in precision, {own:.1%} against {other:.1%}" in said(
        "only_prevalence", "uneven_errors"
    )
    assert f"| {adjusted:.1%} | all |" in said("only_prevalence", "slices.prevalence")


def test_a_fall_in_precision_is_put_down_to_prevalence():
    frame = rows_of("rarer")
    before, now = frame[frame["at"] < "2026-05"], frame[frame["at"] > "2026-12"]
    usual = before.is_fraud.mean()
    was, has, would = precision_at(usual, before), precision_at(0.06, now), precision_at(usual, now)

    assert (
        f"Precision fell from {was:.1%} to {has:.1%}, but only because "
        f"“fraud” cases became rarer: at the baseline’s prevalence it would be {would:.1%}."
    ) in said("rarer", "got_worse")


def test_a_fall_has_its_amount_and_an_interval_around_it():
    aucs = [auc(rows) for _, rows in rows_of("broken_in_the_west").groupby("at")]
    before, since = sum(aucs[:4]) / 4, sum(aucs[9:]) / 3
    pattern = r"averaged ([\d.]+), which is ([\d.]+) \(([\d.]+) to ([\d.]+)\) below the baseline"
    recent, fall, lower, upper = map(
        float, re.search(pattern, said("broken_in_the_west", "got_worse")).groups()
    )

    assert (recent, fall) == pytest.approx((since, before - since), abs=5e-4)
    assert lower < fall < upper
    assert f"AUC | {before:.3f} | {aucs[-1]:.3f} (" in said("broken_in_the_west", "trend.changes")


def test_an_audit_has_gaps_ratios_a_reference_and_models_within_slices():
    frame = rows_of("audit")
    wrongly = frame[~frame.is_fraud].groupby("region").is_flagged.mean()
    cleared, west = 1 - frame.groupby("region").is_flagged.mean(), frame[frame.region == "west"]
    old, new = auc(west, "p1"), auc(west)

    assert f"| {100 * (wrongly.max() - wrongly.min()):.1f} points (" in said("audit", "slices.gaps")
    assert f"| {cleared.min() / cleared.max():.3f} (" in said("audit", "slices.gaps")
    assert f"| {100 * (wrongly['west'] - wrongly['east']):+.1f} points (" in said("audit", "slices.reference")
    assert f"west | {old:.3f} | {new:.3f} | {new - old:+.3f} (" in said("audit", "slices.models")


def test_slices_keep_their_natural_order():
    assert re.findall(r"under 25|25 to 45|45 and over", said("audit", "slices.forest")) == [
        "under 25",
        "25 to 45",
        "45 and over",
    ]
    shops = [int(number) for number in re.findall(r"shop (\d+) \|", said("shops", "slices.forest"))]
    assert len(shops) == 12
    assert shops == sorted(shops)


def test_a_slice_s_name_stays_text():
    assert not [place for place, found in html("odd_names").items() if "<img" in found]
    assert "<img" in said("odd_names", "weak_slice")


def test_runs_stored_by_the_first_release_take_part():
    stored = (Path(__file__).parents[1] / "site/format_1.json").read_text(encoding="utf-8")
    earlier, later = (
        Results.model_validate_json(stored).model_copy(update={"created": f"2026-0{n}-01T00:00:00Z"})
        for n in (1, 2)
    )
    found = worded(reopened(later, [run_of(earlier)]))

    assert "two runs, dated 1 January and 1 February 2026" in text(found["trend.lead"])
    assert text(found["got_worse"]).startswith(
        "No sign of it. AUC on 1 February 2026 is 0.775, against 0.775"
    )
    assert {"slices.lead", "slices.forest", "trend.changes", "trend.figures"} <= found.keys()
