"""Synthetic data, and a short way to evaluate it."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import reportgen
from reportgen.results.rows import Key

BINARY_SPEC = {"label": "y", "positive_class": "sick", "negative_class": "well", "models": {"m": "p"}}
CLASSES = ["a", "b", "c", "d"]
CLASS_SPEC = {"label": "y", "models": {"m": {"scores": {name: f"p_{name}" for name in CLASSES}}}}
LABELS = ["insult", "spam", "threat"]
LABEL_SPEC = {
    "multi_label": True,
    "classes": LABELS,
    "label": "{class}",
    "models": {"m": {"scores": "p_{class}"}},
}


def patients(rows=400, prevalence=0.3, seed=0, decimals=2):
    """Two probabilities. They are rounded, since ties are where row order leaks in."""
    random = np.random.default_rng(seed)
    sick = random.random(rows) < prevalence
    signal = random.normal(size=rows) + 1.5 * sick

    def probability(logits):
        return expit(logits).round(decimals).clip(10.0**-decimals, 1 - 10.0**-decimals)

    return pd.DataFrame(
        {
            "y": np.where(sick, "sick", "well"),
            "p": probability(1.2 * signal - 1.5),
            "q": probability(signal + random.normal(size=rows) - 1),
            "w": random.integers(0, 4, rows),
            "region": random.choice(["north", "south", "west"], rows),
            "ward": random.integers(0, max(rows // 8, 1), rows),
        }
    )


def specimens(rows=400, seed=0):
    random = np.random.default_rng(seed)
    actual = random.choice(4, rows, p=[0.5, 0.25, 0.15, 0.1])
    logits = random.normal(size=(rows, 4)) + 1.5 * np.eye(4)[actual]
    frame = pd.DataFrame(softmax(logits, axis=1), columns=[f"p_{name}" for name in CLASSES])
    return frame.assign(y=np.array(CLASSES)[actual], w=random.integers(0, 4, rows))


def posts(rows=900):
    random = np.random.default_rng(0)
    has = random.random((rows, 3)) < np.outer(random.uniform(0, 2, rows), [0.25, 0.12, 0.05])
    logits = 2 * random.normal(size=(rows, 3)) + 4 * has - 3.5
    columns = {
        "": has * 1,
        "p_": expit(logits),
        "q_": expit(logits + random.normal(size=(rows, 3))),
        "r_": (logits > 1) * 1,
    }
    frames = [pd.DataFrame(values, columns=LABELS).add_prefix(prefix) for prefix, values in columns.items()]
    return pd.concat(frames, axis=1).assign(
        w=random.integers(1, 4, rows),
        forum=random.choice(["a", "b"], rows),
        day=np.datetime64("2026-01-01") + random.integers(120, size=rows),
    )


def scored(labels, scores, **columns):
    return pd.DataFrame({"y": np.where(labels, "sick", "well"), "p": scores, **columns})


def evaluate(frame, base=BINARY_SPEC, resamples=200, **spec):
    bootstrap = {"resamples": resamples} | spec.pop("bootstrap", {})
    return reportgen.evaluate(base | {"bootstrap": bootstrap} | spec, data={"test": frame})


def find(results, metric, threshold=None, model="m", dataset="test", **where):
    return results.by_key[Key(metric, dataset, model, threshold, **where)]


def cells(results, threshold, **where):
    return [find(results, cell, threshold, **where).value for cell in ("tp", "fp", "fn", "tn")]


def assert_same_figures(results, others, fields=("value", "lower", "upper", "p_value"), tolerance=1e-9):
    def comparable(frame):
        return frame.drop(columns=[c for c in ("value", "lower", "upper", "p_value") if c not in fields])

    pd.testing.assert_frame_equal(
        comparable(results.metrics), comparable(others.metrics), rtol=tolerance, atol=tolerance
    )
