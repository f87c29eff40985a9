"""What a report says of time. Expected figures are worked out from the data."""

import re
from pathlib import Path

import pytest

from reportgen.judge.conclude import reopened
from reportgen.measure.time.stored_runs import run_of
from reportgen.results import Results
from tests.present.group_words import auc, html, rows_of, said, text, worded


@pytest.mark.parametrize(
    ("name", "finding", "verdict"),
    [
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
    [("like_training", "scores_shifted"), ("first_run", "trend.lead")],
)
def test_what_has_nothing_to_say_is_left_out(name, place):
    assert place not in html(name)


def precision_at(prevalence, frame):
    flagged = frame.groupby("is_fraud").is_flagged.mean()
    return prevalence * flagged[True] / (prevalence * flagged[True] + (1 - prevalence) * flagged[False])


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


def test_runs_stored_by_the_first_release_take_part():
    stored = (Path(__file__).parents[1] / "publish/format_1.json").read_text(encoding="utf-8")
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
