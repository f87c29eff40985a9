"""Synthetic evaluations that strain the report's wording and layout."""

from functools import cache

import numpy as np
import pandas as pd

import reportgen
from reportgen.judge.conclude import reopened
from reportgen.measure.time.stored_runs import run_of

LONG = "a remarkably long name that someone typed into the spec, no."
HOSTILE = "</svg></script><img src=x onerror=alert(1)> {{7*7}} *b* |'\""


def scored(rows=1000, positives=100, separation=1.5, seed=0, classes=("legit", "fraud"), models=1):
    """Calibrated probabilities from two normal distributions; each further model is noisier."""
    rng = np.random.default_rng(seed)
    is_positive = rng.permutation(rows) < positives
    signal = rng.normal(size=rows) + separation * is_positive
    frame = pd.DataFrame({"y": np.where(is_positive, classes[1], classes[0])})
    for model in range(models):
        noisy = signal + 0.4 * model * rng.normal(size=rows)
        odds = np.log(max(positives, 1) / max(rows - positives, 1)) + separation * noisy - separation**2 / 2
        frame[f"p{model}"] = 1 / (1 + np.exp(-odds))
    return frame


def binary(frame, **keys):
    spec = {"label": "y", "positive_class": "fraud", "negative_class": "legit", "models": {"model": "p0"}}
    return spec | keys, frame if isinstance(frame, dict) else {"test": frame}


def multiclass(names, rows, **keys):
    rng = np.random.default_rng(0)
    sizes = 1 / np.arange(1, len(names) + 1)
    actual = rng.choice(len(names), rows, p=sizes / sizes.sum())
    odds = np.exp(1.5 * (rng.normal(size=(rows, len(names))) + 2 * np.eye(len(names))[actual]))
    frame = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True)).add_prefix("p")
    frame = frame.assign(y=np.array(names)[actual], site=rng.choice(["north", "south"], rows))
    scores = {name: f"p{place}" for place, name in enumerate(names)}
    return {"label": "y", "models": {"net": {"scores": scores}}} | keys, {"test": frame}


def several_labels(count, rows, **keys):
    """Label 3 is scored by noise, and the others better the higher their number."""
    rng = np.random.default_rng(0)
    names = [f"tag{number}" for number in range(count)]
    has = rng.random((rows, count)) < np.linspace(0.3, 0.05, count)
    skill = np.linspace(1.5, 3, count) * (np.arange(count) != 3)
    frame = pd.DataFrame(has.astype(int), columns=names).assign(site=rng.choice(["north", "south"], rows))
    for model, noise in (("old", 1.5), ("new", 1)):
        scores = 1 / (1 + np.exp(2 - skill * has - noise * rng.normal(size=has.shape)))
        frame = frame.join(pd.DataFrame(scores, columns=names).add_prefix(f"{model}_"))
    models = {model: {"scores": model + "_{class}"} for model in ("old", "new")}
    spec = {"multi_label": True, "classes": names, "label": "{class}", "models": models}
    return spec | keys, {"test": frame}


def review(rows=20_000):
    """Most features at once, with a planted weak region."""
    frames = {}
    for seed, name in enumerate(("train", "validation", "test")):
        frame = scored(rows, 200, 3.0 if name == "train" else 2.4, seed, models=2)
        rng = np.random.default_rng(seed + 10)
        frame["region"] = rng.choice(["east", "north", "south", "west"], len(frame))
        frame.loc[frame.index[frame.y == "legit"][:40], "region"] = "island"
        west = frame.region == "west"
        frame.loc[west, "p0"] = rng.permutation(frame.p0[west].to_numpy())
        frames[name] = frame.assign(
            p1=frame.p1.sample(frac=1, random_state=0).to_numpy() * 0.6 + frame.p1 * 0.4
        )
    return binary(
        frames,
        title="Card fraud, candidate against production",
        description="The **candidate** adds merchant history to production. All data here is synthetic.",
        about={
            "Version": "4.2",
            "Owner": "Risk",
            "Intended use": "Ranking card payments for manual review within one hour.",
        },
        models={"production": "p1", "candidate": "p0"},
        datasets={"train": {"role": "train"}, "validation": {"role": "validation"}},
        thresholds=[
            {"name": "screening", "min_sensitivity": 0.8, "chosen_on": "validation"},
            {"name": "budget", "top": 500},
            {"name": "cheapest", "minimize": "cost", "chosen_on": "validation"},
        ],
        costs={"false_positive": 1, "false_negative": 40},
        deployment_prevalence=0.002,
        slices=["region"],
        checks=[
            {"metric": "roc_auc", "min": 0.7},
            {"metric": "sensitivity", "min": 0.8},
            {"metric": "roc_auc", "versus": "production", "min": -0.2},
            {"metric": "fpr", "slice": "region=west", "max": 0.01, "judge": "estimate"},
        ],
    )


def crowded():
    return binary(
        {name: scored(600, 90, seed=seed, models=6) for seed, name in enumerate(("train", "march", "april"))},
        models={f"model_{number}": f"p{number}" for number in range(6)},
        datasets={"train": {"role": "train"}},
        thresholds=[0.1, 0.2, 0.3, 0.5, 0.7],
        checks=[{"metric": "roc_auc", "model": f"model_{number}", "min": 0.7} for number in range(6)],
    )


def overfull():
    """As much as page 1 is ever asked to hold, on the smaller paper."""
    spec, data = everything()
    for frame in data.values():
        for number in range(2, 7):
            frame[f"p{number}"] = frame.p1 ** (1 + number / 10)
    return spec | {
        "title": "Card fraud in the second quarter: the candidate against production and five challengers",
        "description": "The candidate adds merchant history to production. " * 9,
        "about": {
            f"Heading {number}": "A full line of remarks about the model and its use. " * 2
            for number in range(4)
        },
        "models": {
            "production": "p1",
            **{f"challenger {n}": f"p{n}" for n in range(2, 7)},
            "candidate": "p0",
        },
        "thresholds": spec["thresholds"][:1],
        "checks": [*spec["checks"], {"metric": "mcc", "min": 0.05}, {"metric": "f1", "min": 0.07}],
        "theme": {"paper": "letter"},
    }, data


def everything():
    """Three models, groups, periods, costs and checks, and bad news of every kind."""
    spec, data = review(4000)
    for name, frame in data.items():
        rng = np.random.default_rng(1)
        frame["p2"] = frame.p1**1.3
        frame["age"] = rng.integers(18, 80, len(frame))
        frame["month"] = month = rng.integers(1, 13, len(frame))
        frame["at"] = [f"2026-{number:02}-15" for number in month]
        if name != "train":
            late = frame.month > 8
            frame.loc[late, "p0"] = rng.permutation(frame.p0[late].to_numpy()) ** 0.7
        frame.loc[frame.index[-60:], "y"] = [None] * 50 + ["void"] * 10
    return spec | {
        "models": {"production": "p1", "challenger": "p2", "candidate": "p0"},
        "missing": "pending",
        "ignore_labels": ["void"],
        "slices": ["region", {"column": "age", "bands": [25, 45]}],
        "time": {"column": "at", "by": "month"},
        "max_fpr": 0.1,
        "checks": [
            {"metric": "roc_auc", "min": 0.6},
            {"metric": "fpr", "gap": "region", "max": 0.01},
            {"metric": "cleared_share", "ratio": "age", "min": 0.8},
            {"metric": "roc_auc", "slice": "region=*", "min": 0.7},
            {"metric": "roc_auc", "period": "latest", "min": 0.8},
            {"metric": "roc_auc", "since": "baseline", "min": -0.03, "judge": "alarm"},
            {"metric": "psi", "since": "train", "max": 0.1, "judge": "estimate"},
        ],
    }, data


def cross_validated(rows=200, positives=70, **keys):
    once = scored(rows, positives, models=2)
    rng = np.random.default_rng(0)
    repeats = [
        once.assign(
            repeat=repeat,
            fold=rng.permutation(rows) % 5,
            case=once.index,
            p0=once.p0 * rng.uniform(0.9, 1, rows),
            site=np.where(once.index % 2, "north", "south"),
        )
        for repeat in range(3)
    ]
    return binary(
        pd.concat(repeats, ignore_index=True),
        models={"old": "p1", "new": "p0"},
        cross_validation={"fold": "fold", "repeat": "repeat", "case": "case"},
        **keys,
    )


def abstaining():
    """A judge that declines the doubtful cases, which are mostly frauds."""
    frame = scored(positives=200)
    frame["says"] = np.select([frame.p0 > 0.6, frame.p0 > 0.3], ["fraud", "unsure"], "legit")
    return binary(frame, models={"judge": {"prediction": "says", "abstain": ["unsure"]}})


def named_as(negative, positive, model, other, **keys):
    frame = scored(classes=(negative, positive), models=2)
    return binary(
        {other: frame.assign(group=np.where(frame.index % 2, negative, positive))},
        positive_class=positive,
        negative_class=negative,
        models={other: "p1", model: "p0"},
        thresholds=[{"name": model, "value": 0.2}, {"name": other, "value": 0.5}],
        slices=["group"],
        checks=[{"metric": "sensitivity", "min": 0.1}],
        title=model,
        about={model: other},
        **keys,
    )


CASES = {
    "typical": lambda: binary(scored(20_000, 200, 2.4), thresholds=[0.05]),
    "review": review,
    "perfect": lambda: binary(
        scored().assign(p0=lambda f: np.where(f.y == "fraud", 0.7, 0.1) + f.index / 1e4)
    ),
    "useless": lambda: binary(scored().assign(p0=np.random.default_rng(5).random(1000))),
    "constant": lambda: binary(scored().assign(p0=0.1)),
    "backwards": lambda: binary(scored(positives=300).assign(p0=lambda f: 1 - f.p0)),
    "three_positives": lambda: binary(scored(300, 3, 2.5), thresholds=[0.1]),
    "very_rare": lambda: binary(scored(200_000, 20, 3), thresholds=[0.0071]),
    "mostly_positive": lambda: binary(scored(positives=900)),
    "balanced": lambda: binary(scored(positives=500), theme={"accent": "#ffd000", "paper": "letter"}),
    "no_positives": lambda: binary(scored(positives=0).assign(p0=np.linspace(0, 0.6, 1000))),
    "no_negatives": lambda: binary(scored(positives=1000).assign(p0=np.linspace(0.3, 1, 1000))),
    "counts": lambda: ({"datasets": {"paper": {"counts": {"tp": 27, "fp": 0, "fn": 2, "tn": 25}}}}, None),
    "hard_labels": lambda: binary(
        scored(positives=10).assign(says="legit"), models={"rule": {"prediction": "says"}}
    ),
    "unreachable": lambda: binary(
        {
            "test": scored(separation=0.2),
            "tuning": scored().assign(p0=lambda f: np.where(f.y == "fraud", 0.2, 0.4)),
        },
        datasets={"tuning": {"role": "validation"}},
        thresholds=[{"name": "sure", "min_precision": 0.99, "chosen_on": "tuning"}],
    ),
    "weighted": lambda: binary(
        scored().assign(w=lambda f: np.where(f.y == "fraud", 0.5, 4.0), card=lambda f: f.index // 5),
        weight="w",
        cluster="card",
        thresholds=[0.2],
    ),
    "everything": everything,
    "cross_validated": cross_validated,
    "abstaining": abstaining,
    "unlabelled": lambda: binary(
        {"train": scored(seed=1), "test": scored(separation=2.5).assign(y=None)},
        datasets={"train": {"role": "train"}},
        missing="pending",
    ),
    "copied": lambda: binary(
        {"train": scored(), "test": scored().iloc[::-1]}, datasets={"train": {"role": "train"}}
    ),
    "coded": lambda: binary(
        scored(classes=(0, 1)).assign(**{"age>=65": lambda f: np.where(f.index % 3, "no", "yes")}),
        positive_class=1,
        negative_class=0,
        headline={"metric": "brier"},
        slices=["age>=65"],
        checks=[{"metric": "sensitivity", "slice": "age>=65=yes", "min": 0.9}],
    ),
    "no_false_alarm": lambda: binary(scored(120, 60, 3), thresholds=[0.97], deployment_prevalence=0.01),
    "guaranteed": lambda: binary(
        {"tuning": scored(seed=1), "test": scored()},
        datasets={"tuning": {"role": "validation"}},
        thresholds=[{"name": "safe", "min_sensitivity": 0.9, "confidence": 0.95, "chosen_on": "tuning"}],
        max_fpr=0.1,
    ),
    "inconclusive": lambda: binary(scored(), checks=[{"metric": "roc_auc", "min": 0.85}]),
    "crowded": crowded,
    "overfull": overfull,
    "long_about": lambda: binary(
        scored(), about={f"Topic {number}": "Remarks on the model and its use. " * 12 for number in range(12)}
    ),
    "long_names": lambda: named_as(f"{LONG}0", f"{LONG}1", f"{LONG}2", f"{LONG}3"),
    "scripts": lambda: named_as("سليم تماما", "詐欺", "מודל חדש", "référence"),
    "hostile": lambda: named_as(
        f"0{HOSTILE}",
        f"1{HOSTILE}",
        f"2{HOSTILE}",
        "constructor",
        description=f"{HOSTILE} ![a](logo.png) [b](javascript:alert(1))",
    ),
    "many_slices": lambda: binary(
        scored(5000, 750).assign(shop=lambda f: (f.index % 50).map("shop {}".format)),
        slices=["shop"],
        thresholds=[0.2],
    ),
    "six_labels": lambda: several_labels(
        6, 800, slices=["site"], thresholds=[{"name": "few", "top": 80}, 0.5]
    ),
    "sixty_labels": lambda: several_labels(60, 500),
    "four_classes": lambda: multiclass(["cat", "dog", "fox", "owl"], 600, slices=["site"], top_k=2),
    "thirty_classes": lambda: multiclass([f"species number {number}" for number in range(30)], 1500),
    "hundred_classes": lambda: multiclass([f"c{number}" for number in range(100)], 2000),
}


@cache
def evaluated(name):
    if name == "history":
        return _with_history()
    spec, data = CASES[name]()
    title = name.replace("_", " ").capitalize()
    return reportgen.evaluate(
        {"name": name, "title": title, "bootstrap": {"resamples": 300}} | spec, data=data
    )


def _with_history():
    """Three steady weeks, then one in which the model collapses."""
    runs = []
    for week, separation in enumerate((2, 2, 2, 0.5)):
        spec, data = binary(
            scored(2000, 200, separation, week), thresholds=[0.2], bootstrap={"resamples": 300}
        )
        results = reportgen.evaluate(spec | {"title": "Weekly"}, data=data)
        results.created = f"2026-03-{1 + 7 * week:02}T06:00:00Z"
        runs.append(run_of(results))
    results.findings = []
    return reopened(results, runs[:-1])


NAMES = (*CASES, "history")
