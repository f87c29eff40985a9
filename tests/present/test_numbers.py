import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.present import numbers
from reportgen.results.rows import Row


def row(metric, value, lower=None, upper=None, versus=None):
    return Row(dataset="d", model="m", metric=metric, value=value, lower=lower, upper=upper, versus=versus)


@pytest.mark.parametrize(
    ("figures", "text"),
    [
        (("sensitivity", 0.96, 0.921, 0.98), "96.0% (92.1 to 98.0)"),
        (("accuracy", 0.9996), "99.96%"),
        (("cost", 0.5, -26.07, 14.779, "old"), "+0.500 (−26.1 to +14.8)"),
        (("detection_prevalence", 0.0996, 0.0996, 0.0996), "10.0%"),
        (("sensitivity", 1, 0.97, 1), "100.0% (97.0 to 100.0)"),
        (("accuracy", 0.99819, 0.99801, 0.99837), "99.82% (99.80 to 99.84)"),
        (("kappa", 0.0, -0.0002, 0.088), "0.000 (−0.0002 to 0.088)"),
        (("prevalence", 0.0001), "0.010%"),
        (("roc_auc", 0.99984, 0.9, 0.99999), "0.9998 (0.900 to 0.99999)"),
        (("brier", 0.00941, 0.008, 0.011), "0.0094 (0.0080 to 0.0110)"),
        (("roc_auc", 0.01, -0.001, 0.02, "old"), "+0.010 (−0.001 to +0.020)"),
        (("roc_auc", 0.01, 0.00002, 0.02, "old"), "+0.010 (+0.00002 to +0.020)"),
        (("precision", -0.012, -0.03, -0.002, "old"), "−1.2 points (−3.0 to −0.2)"),
        (("calibration_intercept", -2e-11, -0.2, 0.2), "0.000 (−0.200 to 0.200)"),
        (("observed_expected", 1.0001, 0.942, 1.06), "1.000 (0.942 to 1.060)"),
        (("observed_expected", 1.0004, 1.0001, 1.06), "1.0004 (1.0001 to 1.060)"),
        (("lr_positive", 46, 14.2, None), "46.0 (14.2 to ∞)"),
        (("tp", 3252), "3,252"),
        (("tp", 30.5), "30.5"),
        (("cutoff", 0.0071), "0.0071"),
        (("cutoff", 0.999996), "0.999996"),
        (("mcnemar", 2.924e-12), "2.9\u00a0×\u00a010⁻¹²"),
        (("mcnemar", 0.0), "< 10⁻³⁰⁰"),
        (("mcnemar", 0.0496), "0.0496"),
        (("precision", None), "undefined"),
    ],
)
def test_figures(figures, text):
    assert numbers.with_interval(row(*figures)) == text


def test_a_figure_is_not_rounded_onto_the_bound_that_it_misses():
    assert numbers.figure(row("sensitivity", 0.8996), apart_from=[0.9]) == "89.96%"


@settings(derandomize=True, database=None)
@given(st.floats(1e-9, 1 - 1e-9))
def test_a_share_is_close_and_never_becomes_nothing_or_everything(share):
    shown = float(numbers.percent(share).removesuffix("%"))
    assert 0 < shown < 100
    assert shown == pytest.approx(100 * share, rel=0.051)


@settings(derandomize=True, database=None)
@given(st.lists(st.floats(-1, 1), min_size=3, max_size=3), st.sampled_from(["kappa", "precision"]))
def test_zero_never_has_a_sign(figures, metric):
    lower, value, upper = sorted(figures)
    assert not re.search(r"[−+]0\.0+\b", numbers.with_interval(row(metric, value, lower, upper, "old")))


def test_carets_block_has_carets_digits():
    assert numbers.as_caret(52 / 54) == "0.9630"
    assert numbers.as_caret(2.9243e-12, is_p_value=True) == "2.924e-12"


@pytest.mark.parametrize(
    ("value", "metric", "text"),
    [
        (0.1201, "psi", "0.13"),
        (-0.07, "roc_auc", "0.07"),
        (0.2101, "fnr", "22 points"),
        (0.01, "fnr", "1 point"),
        (1.41, None, "1.5"),
        (0, None, "0"),
    ],
)
def test_a_limit_is_rounded_up(value, metric, text):
    assert numbers.limit(value, metric) == text
