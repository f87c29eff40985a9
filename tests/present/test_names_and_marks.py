"""A name or a colour says no more than the figure beside it."""

import re

import numpy as np

import reportgen
from benchmarks.findings.risk_scenarios import Site, sites
from tests.present.hard_cases import binary, evaluated, scored
from tests.present.reading import page_html, sections_of, text_of

FEW = {"bootstrap": {"resamples": 200}}


def test_red_is_on_the_contrast_that_was_judged_although_other_slices_are_further_off():
    frame, spec = sites(Site(9000, error=0.1), Site(9000, error=-0.4), Site(9000, error=-0.4))(
        np.random.default_rng(0)
    )
    results = reportgen.evaluate(spec | FEW, {"test": frame})
    red = re.findall(r'fail strong">(.*?)<', sections_of(results)["validation"].parts["table"])
    inside = (frame.g == int(key[2:]) for key in results.finding("misjudged_slice").subjects)
    contrasts = [
        frame.y[own].sum() / frame.p[own].sum() - frame.y[~own].sum() / frame.p[~own].sum() for own in inside
    ]

    assert red
    assert sorted(red) == sorted(f"{value:+.3f}".replace("-", "−") for value in contrasts)


def test_a_pool_says_why_it_may_be_large():
    """That of a cross takes in large cells to hide its small ones."""
    kinds = np.repeat(["a", "b", "c", "d"], [500, 484, 8, 8])
    frame = scored().assign(kind=kinds, sex=np.where(np.arange(1000) < 997, ["f", "m"] * 500, "x"))
    spec, data = binary(frame, slices=["kind", "sex", ["kind", "sex"]], **FEW)
    page = text_of(page_html(reportgen.evaluate(spec, data=data)))

    assert "(small)" in page
    assert "and any others that it takes" in page


def test_repeated_rows_are_said_to_count_once():
    page = text_of(page_html(evaluated("cross_validated")))

    assert re.search(r"Cases used .*? test 200 70 130", page)
    assert "Each case of test has a row in each of 3 repeats, and counts once." in page


def test_a_budget_gives_its_share_flagged_no_interval():
    spec, data = binary(scored(), thresholds=[{"name": "budget", "top_share": 0.1}], **FEW)

    assert " 10.0% 100/1,000" in text_of(page_html(reportgen.evaluate(spec, data=data)))
