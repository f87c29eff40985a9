"""What a report says of time. Expected figures are worked out from the data."""

import re
from pathlib import Path

import pytest

from reportgen.judge.conclude import reopened
from reportgen.measure.time.stored_runs import run_of
from reportgen.publish.formats import read_results
from tests.present.group_words import auc, html, rows_of, said, text, worded


@pytest.mark.parametrize(
    ("name", "finding", "verdict"),
    [
        ("broken_in_the_west", "got_worse", "It has been worse since October 2026, most for region = west."),
        ("against_training", "got_worse", "It got worse in December 2026."),
        ("nightly", "got_worse", "It has been worse since 6 March 2026."),
        ("slid", "got_worse", "It has traded one error for the other since November 2026."),
        ("recovered", "got_worse", "It was worse in July and August 2026, and has recovered."),
        ("tiny_fall", "got_worse", "Fine: change over time"),
        ("rarer", "got_worse", "Its precision has fallen with the prevalence."),
        ("few_at_the_end", "got_worse", "Cannot be told: change over time (AUC down by at most"),
        ("steady", "scores_shifted", "Fine: drift in scores"),
        ("unlabelled", "scores_shifted", "Its scores moved in December 2026."),
        ("slid", "scores_shifted", "Its scores have moved since November 2026."),
        ("unlike_training", "scores_shifted", "Its scores differ from those on train."),
    ],
)
def test_the_verdict_is_the_planted_truth(name, finding, verdict):
    assert said(name, finding).startswith(verdict)


@pytest.mark.parametrize(
    ("name", "place", "words"),
    [
        ("broken_in_the_west", "trend.slices", "AUC fell most for region = west"),
        ("patchy", "trend.lead", "May 2026 has no rows. July 2026 has too few rows to show."),
        ("patchy", "trend.periods", "July 2026 (too few rows to show) | |"),
        ("patchy", "trend.periods", "December 2026 (not judged) | 600 | 0.0% | – |"),
        ("patchy", "trend.lead", "Two months have under half their labels, and are not judged."),
        ("against_training", "trend.figures", "in December 2026, against 0."),
        ("against_training", "trend.lead", "The baseline is train."),
        ("broken_in_the_west", "trend.slices", "AUC for region = west, by month"),
        ("daily", "trend.periods", "results.json has all 365 days"),
        ("unlabelled", "trend.lead", "Without labels, only the scores can be followed."),
        ("new_model", "trend.lead", "Some runs were about model old"),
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
    pattern = r"averages ([\d.]+) \(([\d.]+) to ([\d.]+)\) on 4,050 cases in all, down from ([\d.]+)"
    recent, lower, upper, was = map(
        float, re.search(pattern, said("broken_in_the_west", "got_worse")).groups()
    )

    assert (recent, was) == pytest.approx((since, before), abs=5e-4)
    assert lower < recent < upper
    assert f"AUC | {before:.3f} | {aucs[-1]:.3f} (" in said("broken_in_the_west", "trend.changes")


def test_runs_stored_by_the_first_release_take_part():
    stored = read_results(Path(__file__).parents[1] / "publish/format_1.json")
    earlier, later = (stored.model_copy(update={"created": f"2026-0{n}-01T00:00:00Z"}) for n in (1, 2))
    found = worded(reopened(later, [run_of(earlier)]))

    assert "two runs, dated 1 January and 1 February 2026" in text(found["trend.lead"])
    assert "AUC | 0.775 | 0.775 (" in text(found["trend.changes"])
    assert {"slices.lead", "slices.forest", "trend.changes", "trend.figures"} <= found.keys()
