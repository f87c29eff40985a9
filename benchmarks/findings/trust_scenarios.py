"""Worlds in which test rows were seen in training or labels are selective, and worlds that only look so."""

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.findings.study import Scenario
from benchmarks.findings.worlds import RANKED, separation

MONDAY = np.datetime64("2025-01-06")


def scored(random, rows, auc, decimals=7):
    positive = random.random(rows) < 0.3
    scores = special.expit(random.normal(size=rows) + positive * separation(auc) - 1.2)
    return pd.DataFrame({"y": positive * 1, "p": scores.round(decimals)})


def with_training(train, **keys):
    return RANKED | {"datasets": {"train": {"path": train, "role": "train"}}} | keys


def copied(shared, decimals=7, rows=1500):
    """So many test rows are training rows, on which the model does far better."""

    def world(random):
        train, new = scored(random, rows, 0.98, decimals), scored(random, rows - shared, 0.76, decimals)
        return pd.concat([train[:shared], new]), with_training(train)

    return world


def oversampled(before_split, rows=3000):
    """Positives are drawn again until the classes are level: in all the rows, or in the training rows."""

    def balanced(random, frame):
        positives = frame[frame.y == 1][: len(frame) // 10]
        again = positives.sample((frame.y == 0).sum(), replace=True, random_state=random)
        return pd.concat([frame[frame.y == 0], again])

    def world(random):
        if not before_split:
            return scored(random, rows // 3, 0.76), with_training(
                balanced(random, scored(random, rows, 0.96))
            )
        frame = balanced(random, scored(random, rows, 0.96))
        is_test = random.random(len(frame)) < 0.25
        return frame[is_test], with_training(frame[~is_test])

    return world


def few_inputs(kinds, rows=1500):
    """Each kind of case has one score, and a true risk that differs from it by about a logit."""

    def world(random):
        shares, logits = random.dirichlet(np.full(kinds, 0.3)), 1.2 * random.normal(size=kinds) - 1
        risks, kind = (
            special.expit(logits + random.normal(size=kinds)),
            random.choice(kinds, 2 * rows, p=shares),
        )
        frame = pd.DataFrame(
            {"y": (random.random(2 * rows) < risks[kind]) * 1, "p": special.expit(logits)[kind]}
        )
        return frame[:rows], with_training(frame[rows:])

    return world


def shared_clusters(clusters, size, auc_if_seen=0.78, spread=0.0):
    """Two thirds of the test's clusters are in training too. Each has an AUC of its own, by `spread`."""

    def world(random):
        cluster = np.repeat(np.arange(clusters), size)
        is_seen = cluster < 2 * clusters // 3
        apart = (
            separation(np.where(is_seen, auc_if_seen, 0.78)) + spread * random.normal(size=clusters)[cluster]
        )
        positive = random.random(len(cluster)) < 0.3
        scores = special.expit(random.normal(size=len(cluster)) + positive * apart - 1.2)
        train = scored(random, is_seen.sum(), 0.8).assign(c=cluster[is_seen])
        return pd.DataFrame({"y": positive * 1, "p": scores, "c": cluster}), with_training(train, cluster="c")

    return world


def arriving(has_label, daily=40, weeks=20, drift=0.0, hospitals=0):
    """Calibrated scores over time. `has_label` takes the generator and the rows, with their `age` in days."""

    def world(random):
        day = np.repeat(np.arange(7 * weeks), daily)
        logits = 1.3 * random.normal(size=len(day)) - 2.2 + drift * (day >= 7 * (weeks - 3))
        frame = pd.DataFrame({"at": (MONDAY + day).astype("datetime64[s]"), "age": 7 * weeks - day})
        spec = {"missing": "pending", "thresholds": [0.2], "time": {"column": "at", "by": "week"}}
        if hospitals:
            frame["c"], spec["cluster"] = random.integers(hospitals, size=len(day)), "c"
            logits += 0.7 * random.normal(size=hospitals)[frame.c]
        frame["p"] = special.expit(logits)
        frame["y"] = (random.random(len(day)) < frame.p) * 1.0
        frame["y"] = frame.y.where(has_label(random, frame))
        return frame, RANKED | spec | {"as_of": str(MONDAY + 7 * weeks)}

    return world


def late_at_random(random, rows):
    return random.exponential(14, len(rows)) < rows.age


def late_by_hospital(random, rows):
    return random.exponential(30, rows.c.max() + 1)[rows.c] * random.random(len(rows)) * 2 < rows.age


def positives_sooner(random, rows):
    return random.random(len(rows)) * np.where(rows.y == 1, 7, 42) < rows.age


def flagged_only(random, rows):
    return rows.p > 0.2


def flagged_and_audited(random, rows):
    return (rows.p > 0.2) | (random.random(len(rows)) < 0.8)


def beside_rivals(has_label, rivals=1, rows=3000, thresholds=(0.5,)):
    """The headline `m` and rivals whose scores tell nothing of its own. `has_label` is as for `arriving`."""

    def world(random):
        names = [*(f"rival{n}" for n in range(rivals)), "m"]
        logits = pd.DataFrame(random.normal(size=(rows, len(names))), columns=names)
        frame = special.expit(logits - 1)
        frame["y"] = (random.random(rows) < special.expit(logits.rival0 + logits.m - 1)) * 1.0
        frame["y"] = frame.y.where(has_label(random, frame))
        models = {name: {"score": name, "probability": False} for name in names}
        return frame, RANKED | {"models": models, "thresholds": list(thresholds), "missing": "pending"}

    return world


def flagged_by_a_rival(random, rows):
    return rows.rival0 > 0.5


def nearly_all(random, rows):
    return random.random(len(rows)) < 0.99


def rare_classes(random, rows=2400, classes=80):
    """One label in a hundred is missing, at random."""
    label, guess = random.integers(classes, size=(2, rows))
    frame = pd.DataFrame({"y": label, "says": np.where(random.random(rows) < 0.8, label, guess)})
    frame["y"] = frame.y.where(nearly_all(random, frame))
    return frame, {"label": "y", "models": {"m": {"prediction": "says"}}, "missing": "pending"}


SHARED, APART = {"optimistic": True}, {"optimistic": False}
SELECTIVE, BLIND = {"selective_labels": True}, {"selective_labels": False}

SCENARIOS = [
    Scenario("No shared rows, scores to 7 decimals", copied(0), APART),
    Scenario("No shared rows, scores to 2 decimals", copied(0, decimals=2), APART),
    Scenario("No shared rows, scores to 4 decimals", copied(0, decimals=4), APART),
    Scenario("No shared rows, 20 kinds of case", few_inputs(20), APART),
    Scenario("No shared rows, 300 kinds of case", few_inputs(300), APART),
    Scenario("No shared rows, oversampled after the split", oversampled(before_split=False), APART),
    Scenario(
        "New patients of 30 hospitals that differ, 20 shared", shared_clusters(30, 60, spread=0.3), APART
    ),
    Scenario("New patients of 9 hospitals that differ, 6 shared", shared_clusters(9, 200, spread=0.3), APART),
    Scenario("20 shared rows of 1,500", copied(20), SHARED),
    Scenario("200 shared rows of 1,500, scores to 4 decimals", copied(200, decimals=4), SHARED),
    Scenario("1,400 shared rows of 1,500, scores to 2 decimals", copied(1400, decimals=2), SHARED),
    Scenario("Shared rows, oversampled before the split", oversampled(before_split=True), SHARED),
    Scenario("Shared patients at an AUC of 0.9, new ones at 0.78", shared_clusters(600, 2, 0.9), SHARED),
    Scenario("Labels late at random", arriving(late_at_random), BLIND),
    Scenario("Labels late at random, 5 rows a day", arriving(late_at_random, daily=5), BLIND),
    Scenario("Labels late at random, while scores rise", arriving(late_at_random, drift=1.5), BLIND),
    Scenario("Labels late by hospital, of 25 that differ", arriving(late_by_hospital, hospitals=25), BLIND),
    Scenario(
        "Labels missing at random, 4 models at cuts that flag few",
        beside_rivals(nearly_all, rivals=3, thresholds=(0.5, 0.8, 0.85)),
        BLIND,
    ),
    Scenario("Labels missing at random, 80 classes of 30 rows", rare_classes, BLIND),
    Scenario(
        "Labels only for the cases that another model flags", beside_rivals(flagged_by_a_rival), SELECTIVE
    ),
    Scenario("Labels sooner for positives", arriving(positives_sooner, daily=150), SELECTIVE),
    Scenario("Labels only for flagged cases", arriving(flagged_only), SELECTIVE),
    Scenario("Labels for flagged cases and 80% of the rest", arriving(flagged_and_audited), SELECTIVE),
]
