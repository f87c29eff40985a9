"""Specs that are refused: each problem has its line, its cause and its mend."""

from pathlib import Path

import pytest

from reportgen.problems import InputError
from reportgen.spec.load import load_spec

CHOSEN = "thresholds: [{name: t, maximize: f1, chosen_on: val}]\n"
SURE = "thresholds: {name: t, min_specificity: 0.9, chosen_on: val, confidence: 0.9}\n"
MULTICLASS = "label: y\ndatasets: {test: d.csv}\nmodels:\n  m: {scores: {a: pa, b: pb, c: pc}}\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("treshold: [0.3]", 'Did you mean "thresholds"?'),
        ("label: z", "twice, first on line 1"),
        ("missing: skip", '"refuse", "drop"'),
        ("one_vs_rest: maybe", "true or false"),
        ("title: [a]", "must be text"),
        ("title: a: b", "not valid YAML"),
        ("slices: [a, b\nweight: w", "not valid YAML"),
        ("\tweight: w", "tabs"),
        ("weight:\xa0w\ncluster: c", "no-break space"),
        ("weight: \0", "control character"),
        ("weight: !!python/name:os.system x", "tag"),
        ("weight: *.csv", "quotes"),
        ("deployment_prevalence: 2", "write 0.02"),
        ("bootstrap: {resamples: 100001}", "100,000"),
        ("bootstrap: {resamples: 2,000}", "A comma separates keys"),
        ("bootstrap: {seed: 1.5}", "whole number"),
        ("costs: {false_positive: 1}", "`false_negative` is missing"),
        ("costs: {false_positive: 0, false_negative: 0}", "zero"),
        ("costs: {false_positive: 0, false_negative: {column: a, times: 0}}", "zero"),
        ("count: n\nweight: N", "both the `count` and the `weight`"),
        ("count: n\ncross_validation: {fold: k, case: id}", "several cases"),
        ("features: [a, A]", "same as"),
        ("slices: [{column: a, bands: 4}]", "`quantiles: 4`"),
        ("slices: [{column: a, bands: [4], quantiles: 4}]", "`bands` and `quantiles` cannot be combined"),
        ("time: {column: at, by: week, format: '%Y%V'}", "%G%V"),
        ("thresholds: [{name: t, flagged: did, chosen_on: val}]", "not chosen"),
        ("reference: nw", 'Did you mean "new"?'),
        ("negative_class: SICK", "also the `positive_class`"),
        ("classes: [a, b, c]", "multi-class"),
        ("slices: [a, A]", "same as"),
        ("name: ../up", "folder"),
        ("name: index.html", "folder"),
        ("name: NUL", "folder"),
        ("thresholds: [.nan]", "not a number"),
        ("thresholds: [1e999]", "not a number"),
        ("thresholds: [0.5, 0.5]", "two thresholds"),
        ("thresholds: [{name: t}]", "one rule"),
        ("thresholds: [{name: t, top: 5, value: 1}]", "one rule"),
        ("thresholds: [{name: t, min_sensitivity: 0.9}]", "`chosen_on`"),
        ("thresholds: [{name: t, min_sensitivity: 90, chosen_on: val}]", "write 0.9"),
        ("thresholds: [{name: t, maximize: f1, chosen_on: vall}]", 'Did you mean "val"?'),
        ("thresholds: [{name: t, top: 5, chosen_on: val}]", "Delete `chosen_on`"),
        ("thresholds: [{name: t, minimize: cost, chosen_on: val}]", "`costs`"),
        ("thresholds: [{name: t, value: {old: 1}}]", 'no cut for "new"'),
        ("thresholds: [{name: t, value: {old: 1, new: 1, rule: 1}}]", "no `score`"),
        ("headline: {model: rule, metric: auc}", "needs scores"),
        ("headline: {threshold: live}", "unknown threshold"),
        ("headline: {metric: tp}", "cannot be the headline"),
        ("theme: {logo: absent.png}", "no file absent.png"),
        ("theme: {logo: spec.yaml}", "not an image"),
        ("theme: {templates: absent}", "no folder"),
        ("theme: {accent: 'red; x: url(y)'}", "not a colour"),
        ("  more: https://example.org/d.csv", "not a path"),
        ("  more: {path: d.csv, encoding: rot13}", "unknown encoding"),
        ("  more: {path: d.csv, join: e.csv}", "`key`"),
        ("  more: {role: test}", "no `path`"),
        ("  more: {path: d.csv, slices: [a]}", "top level"),
        ("  more: {counts: {tp: 1, fp: 1, fn: 1, tn: 1}}", "one model"),
        ("  more: {path: d.csv, join: e.csv, key: id, by_position: true}", "cannot be combined"),
        ("  more: {path: d.csv, key: id, join: {path: e.csv, renam: {a: b}}}", 'Did you mean "rename"?'),
        ("  more: {path: d.csv, where: {split: []}}", "empty"),
        ("  more: {path: d.csv, columns: [y, Y]}", "same as"),
        ("weight: ??? Which column?", "still to be filled in. Which column?"),
        ("ignore_labels: [Sick]", "also named as a class"),
        ("slices: [{column: a, band: [1]}]", 'Did you mean "bands"?'),
        ("slices: [[b, {column: a, bands: [x]}]]", "slices[0][1].bands[0]"),
        ("slices: {column: a, bands: [2, 1]}", "ascending"),
        ("slices: [[a, b], [B, a]]", "same as"),
        ("slices: [{column: a, bands: [1]}, [b, {column: a, bands: [2]}]]", "other `bands`"),
        ("time: {colum: at}", 'Did you mean "column"?'),
        ("time: {by: week}", "no periods"),
        ("time: {column: at, format: dd/mm/yyyy}", "%d/%m/%Y"),
        ("time: {column: at, format: '%d/%M/%Y'}", "%d/%m/%Y"),
        ("time: {column: at, baseline: March}", "neither a dataset nor a period"),
        ("time: {column: at}\nslices: AT", "out of `slices`"),
        ("cross_validation: {repeat: r}", "`fold` is missing"),
        ("top_k: 2", "multi-class"),
        ("margins: {auk: 0.1}", "unknown metric"),
        ("theme: {omit: [glosary]}", 'Did you mean "glossary"?'),
        ("thresholds: {name: t, maximize: f1, chosen_on: val, confidence: 0.9}", "only with"),
        ("thresholds: {name: t, min_sensitivity: 1, chosen_on: val, confidence: 0.9}", "no number of cases"),
        (f"{SURE}cluster: c", "clusters"),
        (f"{SURE}weight: w", "weights"),
        (f"{SURE}cross_validation: {{fold: f, repeat: r}}", "repeated folds"),
        ("checks: [{metric: sensitivty, min: 0.9}]", 'Did you mean "sensitivity"?'),
        ("checks: [{metric: f1, min: 0.9, dataset: tset}]", "unknown dataset"),
        ("checks: [{metric: f1, min: 0.9, model: x}]", "unknown model"),
        ("checks: [{metric: f1, min: 0.9, threshold: x}]", "unknown threshold"),
        ("checks: [{metric: f1, min: 0.9, slice: a=b}]", "unknown slice column"),
        ("checks: [{metric: f1, min: 0.9, class: a}]", "several classes or labels"),
        ("checks: [{metric: f1_macro, min: 0.9}]", "two classes"),
        ("checks: [{metric: f1}]", "`min` or `max`"),
        ("checks: [{metric: f1, min: 90}]", "write 0.9"),
        ("checks: [{metric: f1, min: -0.1}]", "0 to 1"),
        ("checks: [{metric: f1, versus: old, min: -1.5}]", "-1 to 1"),
        ("checks: [{metric: f1, min: 0.9, max: 0.1}]", "above `max`"),
        ("checks: [{metric: f1, versus: new, min: 0}]", "itself"),
        ("checks: [{metric: f1, versus: rule, min: 0}]", "reference"),
        ("checks: [{metric: prevalence, versus: old, min: 0}]", "not compared"),
        ("checks: [{metric: ks, min: 0.2}]", "`judge: estimate`"),
        ("checks: [{metric: cost, max: 2}]", "`costs`"),
        ("checks: [{metric: brier, model: rule, max: 0.1}]", "needs scores"),
        ("checks: [{metric: f1, dataset: train, min: 0.1}]", "allow_optimistic"),
        ("checks: [{metric: f1, dataset: val, min: 0.1}]\n" + CHOSEN, "allow_optimistic"),
        ("checks: [{metric: accuracy_exact, min: 0.1}]\nweight: w", "weights"),
    ],
)
def test_one_fault_gives_one_problem_at_its_line(refusal, text, words):
    (problem,) = refusal(text)

    assert problem.startswith("spec.yaml:8: ")
    assert words in problem


@pytest.mark.parametrize(
    "check",
    [
        "metric: f1, dataset: val, allow_optimistic: yes",
        "metric: auc, dataset: val",
        "metric: f1, dataset: val, model: rule",
        "metric: f1, versus: old, max: 1",
        "metric: fn, versus: old, judge: estimate",
    ],
)
def test_checks_next_to_refused_ones_are_accepted(load, check):
    assert load(f"{CHOSEN}checks: [{{{check}, min: 0}}]").spec.checks[0].min == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  n: p", "`positive_class`"),
        ("  n: {scores: {a: qa, b: qb, c: qc, C: qd}}", "same as"),
        ("classes: [a, b, c, d]", 'lacks "d"'),
        ("thresholds: [0.5]", "`positive_class`"),
        ("checks: [{metric: recall, min: 0.5}]", "`class:`"),
        ("checks: [{metric: mcc, class: a, min: 0.5}]", "one class"),
    ],
)
def test_multiclass_faults(refusal, text, words):
    (problem,) = refusal(text, MULTICLASS)

    assert words in problem


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("{score: p, logit: z}", "exactly one"),
        ("{score: p, abstain: x}", "only with `prediction`"),
        ("{prediction: p, confidence: c, abstain: x}", "no `confidence`"),
        ("{logit: z, direction: lower}", "Delete `direction`"),
        ("{logit: z}\nthresholds: 0", "a logit of 0 is 0.5"),
        ("{logits: {sick: z}}", "two classes or more"),
        ("{recalibrate: m, fitted_on: test}", "no scores of its own"),
        ("{score: p, fitted_on: test}", "only with `recalibrate`"),
        ("{scores: [p, q]}", "which class"),
        ("{scores: p, order: [0, 1]}", "lacks the positive class"),
    ],
)
def test_layouts_that_say_too_little_or_too_much(refusal, model, words):
    (problem,) = refusal(
        f"models:\n  m: {model}", "label: y\npositive_class: sick\ndatasets: {test: d.csv}\n"
    )

    assert words in problem


def test_a_job_that_is_too_large_is_refused_before_its_data_is_read(refusal):
    datasets = "".join(f"  d{number}: absent.csv\n" for number in range(97))

    assert (
        "100 datasets"
        in refusal(f"{datasets}thresholds: {list(range(100))}\nbootstrap: {{resamples: 10000}}")[0]
    )


def test_two_classes_need_a_positive_class(refusal):
    assert "`positive_class" in refusal("", MULTICLASS.replace(", c: pc", ""))[0]


def test_every_problem_is_told_at_once_in_order(refusal):
    text = """\
wieght: w
checks:
- {metric: f1, min: x}
- {metric: f2, min: 0.5}
- {metric: f1, min: 90}
missing: no
"""

    assert [problem.split(": ")[0] for problem in refusal(text)] == [
        f"spec.yaml:{n}" for n in (8, 10, 11, 12, 13)
    ]


def test_a_flood_of_problems_is_cut_short(refusal):
    problems = refusal("".join(f"key{number}: 1\n" for number in range(150)))

    assert len(problems) == 101
    assert "50 more problems" in problems[-1]


def test_a_misspelt_key_causes_no_further_problems(refusal):
    assert len(refusal("lable: y\npositive_clas: a\nmodels: {m: p}\ndatasets: {t: d.csv}", "")) == 2


def test_an_unquoted_colour_is_a_comment(refusal):
    assert "quotes" in refusal("theme:\n  accent: #0b5394")[0]


def test_a_logo_may_not_link_to_other_files(refusal, tmp_path):
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><image href="other.png"/></svg>'
    (tmp_path / "logo.svg").write_text(svg)

    assert "links to other files" in refusal("theme: {logo: logo.svg}")[0]


def test_users_text_is_safe_and_short_in_messages(refusal):
    (problem,) = refusal('"\\e[31m' + "x" * 900 + '": 1')

    assert "\x1b" not in problem
    assert "\\x1b[31m" in problem
    assert problem.count("x") < 150


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#" * 1_000_001, "1,000,000 bytes"),
        ("about: " + "[" * 30, "20 levels"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "50,000",
        ),
        (f"title: &t {'x' * 100_000}\nslices: [{'*t, ' * 20}]", "1,000,000 characters"),
        ("about: &loop {a: *loop}", "no anchor"),
        (f"thresholds: {list(range(101))}", "limit of 100"),
    ],
    ids=["size", "depth", "aliases", "long aliases", "loop", "thresholds"],
)
def test_limits(refusal, text, words):
    assert words in refusal(text)[0]


def test_a_dict_that_holds_itself():
    spec = {}
    spec["about"] = spec

    with pytest.raises(InputError, match="20 levels"):
        load_spec(spec)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"- a", "key: value"),
        (b"a: 1\ntitle: M\xe4rz", ":2: the spec is not UTF-8"),
        (None, "No such"),
    ],
)
def test_files_that_are_not_specs(tmp_path, content, words):
    if content is not None:
        Path(tmp_path, "spec.yaml").write_bytes(content)

    with pytest.raises(InputError, match=words):
        load_spec(tmp_path / "spec.yaml")
