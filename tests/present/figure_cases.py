"""Synthetic evaluations for the figures of groups, periods and folds."""

from functools import cache

import numpy as np
import pandas as pd

import reportgen
from tests.present import hard_cases
from tests.present.hard_cases import binary, multiclass, scored


def shops(count):
    """The scores of shop 7 are noise."""
    frame = scored(150 * count, 45 * count, 2.5).assign(
        shop=lambda f: (f.index % count).map("shop {}".format)
    )
    broken = frame.shop == "shop 7"
    frame.loc[broken, "p0"] = np.random.default_rng(0).permutation(frame.p0[broken].to_numpy())
    return binary(frame, slices=["shop"], thresholds=[0.3])


def months():
    """No May, a model that fails from August, and few labels yet for October."""
    frames = []
    for month in (1, 2, 3, 4, 6, 7, 8, 9, 10):
        frame = scored(600, 120, 2 if month < 8 else 0.7, seed=month).assign(day=f"2026-{month:02}-28")
        frames.append(frame.assign(y=frame.y.where((frame.index < 150) | (month < 10))))
    return binary(
        pd.concat(frames, ignore_index=True),
        time={"column": "day", "by": "month"},
        missing="pending",
        thresholds=[0.3],
        checks=[
            {"metric": "roc_auc", "period": "latest", "min": 0.8},
            {"metric": "sensitivity", "since": "baseline", "min": -0.1, "judge": "alarm"},
            {"metric": "psi", "since": "baseline", "max": 0.25, "judge": "estimate"},
        ],
    )


def days():
    frame = scored(36_500, 7000, 2)
    frame["day"] = pd.Timestamp("2025-03-01") + pd.to_timedelta(frame.index % 365, "D")
    checks = [{"metric": "roc_auc", "period": "latest", "min": 0.85}]
    return binary(frame, time={"column": "day", "by": "day"}, checks=checks)


def many_models(count):
    models = {f"model {number}": f"p{number}" for number in range(count)}
    return binary(scored(400, 100, models=count), models=models, headline={"model": "model 1"})


def classes_twice():
    (spec, large), (_, small) = (multiclass(["cat", "dog", "fox"], rows) for rows in (600, 200))
    return spec, large | {"abroad": small["test"]}


CASES = {
    "classes_twice": classes_twice,
    "two_hundred_shops": lambda: shops(200),
    "ten_shops": lambda: shops(10),
    "months": months,
    "days": days,
    "folds": lambda: binary(
        scored(models=2).assign(fold=lambda f: f.index % 5),
        models={"a": "p0", "b": "p1"},
        cross_validation={"fold": "fold"},
    ),
    "formal": lambda: binary(scored(), theme={"terms": "formal"}),
    "unlabelled": lambda: binary(scored().assign(y=None), missing="pending"),
    "mixed": lambda: binary(
        {
            name: scored(seed=seed, models=2).assign(
                risk=lambda f: -f.p1, says=lambda f: np.where(f.p1 > 0.3, "fraud", "legit")
            )
            for seed, name in enumerate(("march", "april"))
        },
        models={"rule": {"prediction": "says"}, "low": {"score": "risk", "direction": "lower"}, "new": "p0"},
        thresholds=[{"name": "few", "top": 50}, {"name": "many", "top": 300}],
        headline={"model": "new", "dataset": "april", "threshold": "few"},
    ),
    "three_models": lambda: many_models(3),
    "thirty_models": lambda: many_models(30),
    "twelve_classes": lambda: multiclass([f"kind {number}" for number in range(12)], 1500, slices=["site"]),
}


@cache
def evaluated(name):
    """One of these, or of the hard cases."""
    if name not in CASES:
        return hard_cases.evaluated(name)
    spec, data = CASES[name]()
    return reportgen.evaluate(
        {"name": name, "title": name, "bootstrap": {"resamples": 200}} | spec, data=data
    )
