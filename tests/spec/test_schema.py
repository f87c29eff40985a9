from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from reportgen.spec.schema import json_schema

ROOT = Path(__file__).parents[2]
SCHEMA = json_schema()
SECTIONS = [SCHEMA, *SCHEMA["$defs"].values()]


def is_valid(text):
    return Draft202012Validator(SCHEMA).is_valid(YAML(typ="safe").load(text))


def test_the_schema_is_one_and_describes_every_key():
    Draft202012Validator.check_schema(SCHEMA)

    assert all(
        {"description", "$ref"} & set(key) for section in SECTIONS for key in section["properties"].values()
    )


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/cases/*/spec.yaml")), ids=lambda path: path.parent.name
)
def test_real_specs_are_valid(path):
    assert is_valid(path.read_text("utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "{positive_class: 1, negative_class: false, slices: region, about: {Version: 4.2}}",
        "{models: {a: p, b: {score: q, direction: lower}}, datasets: {a: a.csv, b: {path: b, join: c}}}",
        "thresholds: [0.5, 30%, {value: 2}, {name: a, value: {m: 1}}, {name: b, top: 5}]",
        "{thresholds: 0.5, one_vs_rest: yes, history: past}",
        "slices: [a, {column: b, bands: [1, 2%]}, [a, {column: c, reference: 0}]]",
        "models: {a: {logits: 'z_{class}'}, b: {scores: {0: p, 1: q}}, c: {scores: p, order: [0, 1]}}",
        "datasets: {a: {path: a, where: {s: [1, x], t: y}, join: [b, {path: c, rename: {d: e}}]}}",
        "{time: {column: at, baseline: 2026}, class_names: {0: a}, ignore_labels: -100, theme: {omit: spec}}",
        "checks: [{metric: recall, threshold: 0.5, class: 1, min: 90%}]",
        "{multi_label: true, headline: {metric: f1_micro}, checks: [{metric: hamming_loss, max: 0.1}]}",
    ],
)
def test_shorthands_are_valid(text):
    assert is_valid(text)


@pytest.mark.parametrize(
    "text",
    [
        "treshold: [0.5]",
        "thresholds: [{top: 5}]",
        "missing: skip",
        "checks: [{metric: f2, min: 0.5}]",
        "models: {m: {scor: p}}",
        "bootstrap: {resamples: 100001}",
        "deployment_prevalence: 2",
    ],
)
def test_mistakes_are_invalid(text):
    assert not is_valid(text)
