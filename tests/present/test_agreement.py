"""One quantity has one value in a report, or each value says what it is. A caption claims what was computed.

The reports are those in which figures can part: with folds, pending labels, abstentions, weights, few rows.
"""

import re
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pytest
import tinyhtml5
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.present.charts.figures import Figures
from reportgen.present.tables import Matrix
from tests.present import hard_cases
from tests.present.hard_cases import binary, multiclass, scored
from tests.present.reading import page_html


def with_pending_labels():
    frame = scored(2000, 300).assign(site=lambda f: np.where(f.index % 2, "north", "south"))
    frame.loc[frame.index % 5 == 0, "y"] = None
    return binary(frame, missing="pending", thresholds=[0.2], slices=["site"])


def with_sites():
    """In the third site the risks are far too low, so that hardly anyone is flagged where most are ill."""
    sites = {"a": scored(900, 90), "b": scored(900, 180, seed=1), "c": scored(300, 200, seed=2)}
    sites["c"]["p0"] /= 8
    frame = pd.concat([rows.assign(site=name) for name, rows in sites.items()], ignore_index=True)
    return binary(
        {"test": frame, "abroad": scored(seed=3).assign(site="d")}, thresholds=[0.2], slices=["site"]
    )


def with_amounts():
    frame = scored(1500, 150).assign(amount=np.random.default_rng(0).lognormal(5, 1, 1500).round(2))
    costs = {"false_positive": 20, "false_negative": {"column": "amount", "times": 0.6}}
    return binary(frame, costs=costs, thresholds=[0.2])


CASES = {
    "folds": lambda: hard_cases.cross_validated(600, 90, slices=["site"]),
    "pending": with_pending_labels,
    "abstentions": hard_cases.abstaining,
    "weights": lambda: binary(scored().assign(w=np.linspace(0.2, 1.9, 1000)), weight="w", thresholds=[0.2]),
    "few_rows": lambda: binary(
        scored(300, 75, 2.5), costs={"false_positive": 1, "false_negative": 50}, thresholds=[0.9]
    ),
    "sites": with_sites,
    "amounts": with_amounts,
    "deployed": lambda: binary(
        scored(3000, 600, models=2),
        models={"old": "p1", "new": "p0"},
        costs={"false_positive": 1, "false_negative": 4},
        deployment_prevalence=0.02,
        thresholds=[0.2],
    ),
    "counted": lambda: binary(scored(60, 20).assign(n=500), count="n"),
    "logged": lambda: binary(
        scored().assign(
            decision=lambda f: np.where(f.p0 > np.where(f.index < 500, 0.1, 0.4), "fraud", "legit")
        ),
        thresholds=[{"name": "live", "flagged": "decision"}],
    ),
    "many_classes": lambda: multiclass([f"c{number}" for number in range(40)], 4000),
}
UNTIDY = ("folds", "pending", "abstentions", "weights", "few_rows")
FIGURE = r"(\d+\.\d+%?)"


@cache
def evaluated(name):
    spec, data = CASES[name]()
    return reportgen.evaluate(spec | {"bootstrap": {"resamples": 300}}, data=data)


def rows_of(name):
    frame = CASES[name]()[1]["test"]
    return frame.assign(is_fraud=frame.y == "fraud")


@cache
def page(name):
    html = re.sub(r"<slot \d+>|<sup>.*?</sup>", "", page_html(evaluated(name)))
    return tinyhtml5.parse(html, namespace_html_elements=False).find(".//main")


def said(element):
    return " ".join("".join(element.itertext()).replace("\u200b", "").split())


def section(name, id):
    return page(name).find(f"section[@id='{id}']")


def of_class(root, style):
    return [element for element in root.iter() if style in element.get("class", "").split()]


def grid(table):
    return [[said(cell) for cell in line] for line in table.iter("tr")]


def line_of(root, heading):
    """The first line with that heading, by the titles of its columns."""
    for titles, *lines in map(grid, of_class(root, "table")):
        for line in lines:
            if line[0] == heading and len(line) > 1:
                return dict(zip(titles, line, strict=True))
    raise LookupError(heading)


def caption(name, figure):
    return said(page(name).find(f".//figure[@id='figure-{figure}']/figcaption"))


def amount(text):
    return Decimal(text.split()[0].replace(",", "").replace("−", "-"))


def values_of(name, label):
    """Every estimate that the tables and sentences give for the headline model's metric, on all rows."""
    found = []
    body = [part for part in page(name) if part.get("id") != "appendix"]
    own = {"Estimate", "Model", "The model", "Mean", "new"}
    for titles, *lines in (grid(table) for part in body for table in part.iter("table")):
        for line in (line for line in lines if len(line) == len(titles)):
            if line[0].partition(" (")[0] == label:
                found += [cell for title, cell in zip(titles[1:], line[1:], strict=True) if title in own]
            elif line[0] in ("All rows", "Those answered", "test") and label in titles:
                found.append(line[titles.index(label)])
    text = " ".join(map(said, body))
    found += re.findall(
        rf"(?i)(?<!balanced )(?<!average )\b{label} (?:of (?:new|the model),? )?(?:is |stays at )?{FIGURE}",
        text,
    )
    found += re.findall(rf"its {label.lower()} would be \S+ instead of {FIGURE}", text)
    return [cell.split()[0] for cell in found]


@pytest.mark.parametrize("label", ["Accuracy", "Balanced accuracy", "Sensitivity", "Precision"])
@pytest.mark.parametrize("name", UNTIDY)
def test_a_metric_has_one_value_in_every_table_and_sentence(name, label):
    values = values_of(name, label)
    assert len(set(values)) == 1, values


def test_that_search_finds_a_metric_in_many_places():
    assert all(len(values_of("folds", label)) >= 6 for label in ("Accuracy", "Precision"))


@pytest.mark.parametrize("name", UNTIDY)
def test_every_matrix_adds_up_as_printed(name):
    matrices = of_class(page(name), "matrix")
    assert matrices
    for matrix in matrices:
        counts = np.array([list(map(amount, line[1:])) for line in grid(matrix)[2:]])
        assert list(counts[:, :-1].sum(axis=1)) == list(counts[:, -1])
        assert list(counts[:-1].sum(axis=0)) == list(counts[-1])


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(st.lists(st.just(0) | st.floats(1e-4, 1e7), min_size=3, max_size=3), min_size=3, max_size=3))
def test_any_counts_add_up_as_printed_and_none_is_rounded_to_nothing(counts):
    *lines, _ = Matrix("abc", "abc", counts, "#000000").texts
    for (*cells, total), exact in zip(lines, counts, strict=True):
        assert sum(map(amount, cells)) == amount(total)
        assert [float(amount(cell)) for cell in cells] == pytest.approx(exact, abs=1)
        assert [cell == "0" for cell in cells] == [count == 0 for count in exact]


@pytest.mark.parametrize("name", ["pending", "abstentions", "few_rows"])
def test_a_share_is_the_fraction_beside_it(name):
    pairs = re.findall(r"([\d.]+)% \([^)]*\) ?([\d,]+)/([\d,]+)", said(section(name, "thresholds")))
    assert len(pairs) >= 4
    for share, part, whole in pairs:
        assert float(share) == pytest.approx(100 * float(amount(part) / amount(whole)), abs=0.051)


def test_with_folds_whatever_pools_them_says_so_and_no_mean_stands_beside_a_fraction():
    figures = [
        figure for figure in page("folds").iter("figure") if figure.get("id") not in (None, "figure-folds")
    ]
    assert len(figures) >= 7
    assert all("pools the folds" in said(figure) for figure in figures)
    assert "on average over the folds" in caption("folds", "roc")
    assert "KS" not in caption("folds", "scores")
    assert not re.search(r"\d/\d", said(section("folds", "thresholds")))
    assert "a ratio of" not in said(section("folds", "calibration"))
    assert page_html(evaluated("folds"), for_print=False).count("with the folds pooled") >= 2


def test_only_what_a_finding_decided_is_red_or_bold():
    assert not [f.id for f in evaluated("folds").findings if f.severity == "concern"]
    assert not of_class(page("folds"), "fail")
    assert not [cell for cell in of_class(section("folds", "slices"), "strong") if cell.tag == "td"]


def test_a_share_flagged_that_counts_unlabelled_rows_says_so():
    frame = rows_of("pending")
    everyone, labelled = ((rows.p0 > 0.2).mean() for rows in (frame, frame.dropna()))
    assert f"{everyone:.1%}" != f"{labelled:.1%}"
    for id in ("thresholds", "slices"):
        assert f"{everyone:.1%}" in said(section("pending", id))
        assert "with those that await a label" in said(section("pending", id))


def test_a_caption_claims_only_the_cuts_that_were_computed():
    frame = rows_of("few_rows")
    cut, both = re.search(r"cut of ([\d.]+), .* both ([\d.]+)% or more", caption("few_rows", "cuts")).groups()
    right = ((frame.p0 > float(cut)) == frame.is_fraud).groupby(frame.is_fraud).mean()
    assert f"{100 * right.min():.1f}" == both

    low, high = (float(end) / 100 for end in re.findall(r"([\d.]+)%", caption("few_rows", "net-benefit")))
    chart = Figures(evaluated("few_rows"), None).get("net-benefit")
    [marked] = [trace.columns["risk"] for trace in chart.canvas.plot.traces if trace.part == "dot"]
    assert "the marked risks" in caption("few_rows", "net-benefit")
    for risk in (risk for risk in marked if low <= risk <= high):
        worth = np.where(frame.is_fraud, 1, -risk / (1 - risk))
        assert worth[frame.p0 > risk].sum() > max(worth.sum(), 0)


def test_the_cost_of_a_named_cut_is_on_its_chart():
    frame, plot = rows_of("few_rows"), Figures(evaluated("few_rows"), None).get("cost").canvas.plot
    flagged = frame.p0 > 0.9
    cost = (flagged & ~frame.is_fraud).mean() + 50 * (~flagged & frame.is_fraud).mean()
    assert 2 * (~frame.is_fraud).mean() < cost < plot.options["top"]
    assert plot.options["low"] <= 0.9 <= plot.options["high"]


def test_a_bar_of_the_histogram_holds_the_share_and_the_scores_that_it_says():
    frame, plot = rows_of("few_rows"), Figures(evaluated("few_rows"), None).get("scores").canvas.plot
    scores, outline = frame.p0[frame.is_fraud], plot.traces[0]
    assert plot.y == "density"
    for tip in map(outline.tip, range(0, len(outline.columns["score"]), 2)):
        share, *edges = map(float, re.findall(r"\d[\d.]*", tip))
        low, high = [-np.inf, *edges] if "up to" in tip else [*edges, np.inf][:2]
        assert share == pytest.approx(100 * scores.between(low, high, "right").mean(), abs=0.051)


def test_the_validation_table_has_each_sites_figures():
    table = section("sites", "validation")
    for site, rows in rows_of("sites").groupby("site"):
        line, worth = line_of(table, site), np.where(rows.is_fraud, 1, -0.2 / 0.8)
        assert (line["Cases"], line["Events"]) == (str(len(rows)), str(rows.is_fraud.sum()))
        shown = [float(amount(line[title])) for title in ("AUC", "O/E", "Net benefit", "Minus flagging all")]
        benefit = (worth * (rows.p0 > 0.2)).mean()
        expected = [roc_auc_score(rows.is_fraud, rows.p0), rows.is_fraud.sum() / rows.p0.sum(), benefit]
        assert shown == pytest.approx([*expected, benefit - worth.mean()], abs=0.006)
    assert line_of(table, "abroad")["Cases"] == "1,000"


def test_no_benefit_is_claimed_overall_where_a_site_loses_to_flagging_all():
    assert "beats both" not in caption("sites", "net-benefit")
    assert "flagging every case does better than the model in site = c" in said(section("sites", "decisions"))
    assert "beats both" in caption("pending", "net-benefit")


def test_the_evidence_on_a_concern_comes_first():
    assert evaluated("sites").finding("misjudged_slice").severity == "concern"
    ids = [part.get("id") for part in page("sites")]
    assert ids.index("validation") < ids.index("imbalance") < ids.index("thresholds")


def test_money_is_given_per_case_and_in_all():
    frame = rows_of("amounts")
    flagged = frame.p0 > 0.2
    total = 20 * (flagged & ~frame.is_fraud).sum() + 0.6 * frame.amount[~flagged & frame.is_fraud].sum()
    blind = min(20 * (~frame.is_fraud).sum(), 0.6 * frame.amount[frame.is_fraud].sum())
    assert line_of(section("amounts", "thresholds"), "Cost in all")["Estimate"].startswith(f"{total:,.0f} (")
    assert "a miss 0.6 times its amount" in said(section("amounts", "decisions"))
    assert f"In all, that is {total:,.0f} against {blind:,.0f}." in said(section("amounts", "decisions"))


def test_costs_that_are_judged_in_deployment_are_shown_there_and_not_only_as_observed():
    frame, comparison = rows_of("deployed"), section("deployed", "comparison")
    flagged = (frame[["p0", "p1"]] > 0.2).groupby(frame.is_fraud).mean()
    new, old = 0.98 * flagged.loc[False] + 0.02 * 4 * (1 - flagged.loc[True])
    line = line_of(comparison, "Cost per case in deployment")
    assert (line["new"], line["old"]) == (f"{new:.3f}", f"{old:.3f}")
    bold = [said(row[0]) for row in of_class(comparison, "strong") if row.tag == "tr"]
    assert "Cost per case in deployment" in bold
    assert "Cost per case" not in bold
    assert f"its errors cost {new:.3f} (" in said(section("deployed", "decisions"))


def test_counted_rows_are_called_cases():
    assert line_of(section("counted", "appendix"), "test")["Cases used"] == "30,000"
    assert not re.findall(
        r"\d rows\b",
        " ".join(said(part) for part in page("counted") if part.get("id") not in ("summary", "appendix")),
    )


def test_logged_decisions_are_not_described_as_a_cut():
    frame, words = rows_of("logged"), said(section("logged", "thresholds"))
    assert "the decisions that were logged in decision" in words
    assert "score is above" not in words
    assert f"{(frame.decision[frame.is_fraud] == 'fraud').sum()}/100" in words


def test_of_many_classes_the_mistakes_go_by_rate_and_the_matrix_holds_the_first():
    frame = CASES["many_classes"]()[1]["test"]
    given = "c" + frame.filter(like="p").idxmax(axis=1).str[1:]
    classes = section("many_classes", "classes")
    [lines] = [grid(table)[1:] for table in of_class(classes, "table") if "commonest" in said(table)]
    rates = [(given[frame.y == actual] == taken).mean() for actual, taken, *_ in lines]
    assert [line[2] for line in lines] == [f"{rate:.1%}" for rate in rates]
    assert rates == sorted(rates, reverse=True)
    assert set(lines[0][:2]) <= {line[0] for line in grid(of_class(classes, "matrix")[0])}
