"""What a report says of slices. Expected figures are worked out from the data."""

import re

import pytest

from tests.present.group_cases import NAMES
from tests.present.group_words import auc, html, red_cells, rows_of, said, text


@pytest.mark.parametrize("name", NAMES)
def test_nothing_of_the_program_shows_and_no_model_is_called_fair(name):
    words = " ".join(map(text, html(name).values()))

    assert not re.findall(
        r"\b(?:None(?! of| is)|nan|inf|fair|unbiased)\b|\(\)|\.\.| [,.] |\b1 (?:rows|cases|slices)\b", words
    )


@pytest.mark.parametrize(
    ("name", "finding", "verdict"),
    [
        ("useless_slice", "weak_slice", "It ranks cases worse for region = west."),
        ("shops", "weak_slice", "It ranks cases worse for shop = shop 137."),
        ("alike", "weak_slice", "Fine:"),
        ("tiny_gap", "weak_slice", "Fine:"),
        ("small_gap", "weak_slice", "It ranks cases a little worse for region = west."),
        ("only_prevalence", "weak_slice", "Cannot be told:"),
        ("one_class", "weak_slice", "Cannot be told:"),
        ("false_alarms", "uneven_errors", "Its false alarms fall more heavily on region = west."),
        ("uneven_classes", "uneven_errors", "Its errors fall more heavily on site = north."),
        ("alike", "uneven_errors", "Fine:"),
        ("tiny_gap", "uneven_errors", "Fine:"),
        ("only_prevalence", "uneven_errors", "Cannot be told:"),
    ],
)
def test_the_verdict_is_the_planted_truth(name, finding, verdict):
    assert said(name, finding).startswith(verdict)


@pytest.mark.parametrize(
    ("name", "place", "words"),
    [
        ("one_class", "slices.lead", "region = isle holds only one class"),
        ("small_gap", "uneven_errors", "fall a little more heavily on region = west."),
        ("lone_row", "slices.forest", "Also holds the rows of one other value"),
        ("pooled", "slices.forest", "(small) | 36 |"),
        ("shops", "slices.forest", "Shown are 12 of 200 slices"),
        ("shops", "slices.forest", "shop 61 |"),
        ("hard_calls", "slices.forest", "Sensitivity | False positive rate | Balanced accuracy"),
        ("uneven_classes", "slices.by_class", "site = north | dog |"),
        ("unlabelled", "slices.forest", "Share flagged | | All rows | 4,800 |"),
    ],
)
def test_what_is_special_is_said(name, place, words):
    assert words in said(name, place)


def test_uneven_errors_are_given_as_shares_of_their_own_class():
    rates = rows_of("false_alarms").groupby(["is_fraud", "region"]).is_flagged.mean()
    answer = re.sub(r" \(.*?\)", "", said("false_alarms", "uneven_errors"))

    assert f"It wrongly flags {rates[False, 'west']:.1%} of 800 “legit” cases there" in answer
    assert f"against {rates[False, 'east']:.1%} elsewhere" in answer
    assert red_cells("false_alarms", "slices.forest") == [
        f"{rates[True, 'east']:.1%}",
        f"{rates[False, 'west']:.1%}",
    ]


def test_a_weak_slice_is_set_against_the_mean_of_the_others():
    aucs = {region: auc(rows) for region, rows in rows_of("useless_slice").groupby("region")}

    assert f"AUC there is {aucs['west']:.3f} (" in said("useless_slice", "weak_slice")
    assert f"against {(aucs['east'] + aucs['north']) / 2:.3f} elsewhere" in said(
        "useless_slice", "weak_slice"
    )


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
