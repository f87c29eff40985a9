"""Synthetic evaluations by slice and over time, each with one planted truth."""

from functools import cache

import numpy as np
import pandas as pd

import reportgen
from reportgen.judge.conclude import reopened
from reportgen.measure.time.stored_runs import run_of
from tests.present.hard_cases import HOSTILE, LONG, binary, multiclass

MONTHS = [f"2026-{month:02}-15" for month in range(1, 13)]


def pile(rows=1000, prevalence=0.2, separation=1.5, shift=0.0, labelled=1.0, seed=0, **columns):
    """Scores that know nothing of the prevalence, so that only `separation` and `shift` move error rates."""
    rng = np.random.default_rng(seed)
    is_positive = np.arange(rows) < round(rows * prevalence)
    signal = rng.normal(size=rows) + separation * (is_positive - 0.5) + shift
    labels = np.where(rng.random(rows) < labelled, np.where(is_positive, "fraud", "legit"), None)
    scores = {f"p{n}": 1 / (1 + np.exp(-signal - 0.6 * n * rng.normal(size=rows))) for n in range(4)}
    return pd.DataFrame({"y": labels, **scores, **columns})


def stack(column, piles, first_seed=0, **common):
    """`piles` maps each value of the column to what sets its rows apart."""
    frames = (
        pile(**common | own, seed=seed, **{column: value})
        for seed, (value, own) in enumerate(piles.items(), first_seed)
    )
    return pd.concat(frames, ignore_index=True)


def twins(column, piles, **common):
    """As `stack`, from the same draws, so that nothing differs by chance."""
    return pd.concat(
        [pile(**common | own, **{column: value}) for value, own in piles.items()], ignore_index=True
    )


def by_region(frame, **keys):
    return binary(frame, **{"slices": ["region"]} | keys)


def by_month(frame, **keys):
    return binary(frame, **{"time": {"column": "at", "by": "month"}} | keys)


def months(changes, **common):
    return stack("at", {month: changes.get(number, {}) for number, month in enumerate(MONTHS, 1)}, **common)


def audit():
    frame = stack("region", {"east": {}, "north": {"prevalence": 0.05}, "west": {"shift": 0.7}}, rows=1500)
    rng = np.random.default_rng(9)
    frame = frame.assign(age=rng.integers(18, 80, len(frame)), sex=rng.choice(["female", "male"], len(frame)))
    return binary(
        frame,
        models={"old": "p1", "new": "p0"},
        slices=[
            {"column": "region", "reference": "east"},
            {"column": "age", "bands": [25, 45]},
            ["region", "sex"],
        ],
        checks=[
            {"metric": "fpr", "gap": "region", "max": 0.05},
            {"metric": "cleared_share", "ratio": "region", "min": 0.8},
        ],
    )


def uneven_classes():
    spec, data = multiclass(["cat", "dog", "fox", "owl"], 3000, slices=["site"])
    frame = data["test"]
    confused = (frame.site == "north") & (frame.y == "dog")
    frame.loc[confused, ["p0", "p1"]] = frame.loc[confused, ["p1", "p0"]].to_numpy()
    return spec | {"time": {"column": "at", "by": "quarter"}}, {
        "test": frame.assign(at=np.resize(MONTHS, len(frame)))
    }


def broken_in_the_west():
    frames = [
        months(
            {n: {"separation": 0.2} for n in (10, 11, 12)} if region == "west" else {},
            rows=rows,
            first_seed=rows,
            region=region,
        )
        for region, rows in (("east", 400), ("north", 450), ("west", 500))
    ]
    checks = [{"metric": "roc_auc", "since": "baseline", "min": -0.03, "judge": "alarm"}]
    return by_month(pd.concat(frames), slices=["region"], checks=checks)


def patchy():
    """May is empty, July has two rows, and labels are still arriving for the last two months."""
    frame = months({5: {"rows": 0}, 7: {"rows": 2}, 11: {"labelled": 0.3}, 12: {"labelled": 0}}, rows=600)
    return by_month(frame, missing="pending")


def daily():
    days = pd.date_range("2026-01-01", periods=365).strftime("%Y-%m-%d")
    frame = stack("at", {day: {"separation": 1.5 if n < 200 else 0.9} for n, day in enumerate(days)}, rows=60)
    return binary(frame, time={"column": "at", "by": "day"})


CASES = {
    "false_alarms": lambda: by_region(stack("region", {"east": {}, "west": {"shift": 0.8}})),
    "useless_slice": lambda: by_region(stack("region", {"east": {}, "north": {}, "west": {"separation": 0}})),
    "only_prevalence": lambda: by_region(
        stack("region", {"east": {"prevalence": 0.05}, "west": {"prevalence": 0.4}})
    ),
    "alike": lambda: by_region(twins("region", {"east": {}, "west": {}}, rows=12_000, prevalence=0.5)),
    "tiny_gap": lambda: by_region(
        twins("region", {"east": {}, "west": {"separation": 1.2}}, rows=6000, prevalence=0.5),
        margins={"roc_auc": 0.1, "fnr": 0.1, "fpr": 0.1},
    ),
    "small_gap": lambda: by_region(
        twins("region", {"east": {}, "west": {"separation": 1.2}}, rows=6000, prevalence=0.5),
        margins={"roc_auc": 0.06, "fnr": 0.06, "fpr": 0.06},
    ),
    "one_class": lambda: by_region(
        twins(
            "region",
            {"east": {}, "west": {}, "isle": {"rows": 40, "prevalence": 0}},
            rows=12_000,
            prevalence=0.5,
        )
    ),
    "lone_row": lambda: by_region(
        stack("region", {"east": {"rows": 300}, "isle": {"rows": 1}, "west": {"rows": 200}})
    ),
    "pooled": lambda: by_region(
        stack("region", {"east": {}, "west": {}} | {f"isle {n}": {"rows": 4} for n in range(9)})
    ),
    "one_slice": lambda: by_region(pile(region="east")),
    "hard_calls": lambda: by_region(
        months({12: {"separation": 0}}).assign(
            says=lambda f: np.where(f.p0 > 0.5, "fraud", "legit"),
            region=lambda f: np.where(f.index % 2, "east", "west"),
        ),
        models={"rule": {"prediction": "says"}},
        time={"column": "at", "by": "month"},
        theme={"terms": "formal"},
    ),
    "audit": audit,
    "shops": lambda: binary(
        stack(
            "shop",
            {f"shop {n}": {"separation": 0} if n == 137 else {"shift": 1.5 * (n == 61)} for n in range(200)},
            rows=150,
            prevalence=0.4,
        ),
        slices=["shop"],
    ),
    "odd_names": lambda: by_region(
        stack("region", {HOSTILE: {"separation": 0}, LONG: {"prevalence": 0.5}, "詐欺": {}}, rows=400),
        models={f"model_{n}": f"p{n}" for n in (3, 2, 1, 0)},
    ),
    "uneven_classes": uneven_classes,
    "steady": lambda: by_month(months({})),
    "broken_in_the_west": broken_in_the_west,
    "rarer": lambda: by_month(months({n: {"prevalence": 0.3 - 0.02 * n} for n in range(1, 13)}, rows=1500)),
    "slid": lambda: by_month(months({n: {"shift": 0.8} for n in (11, 12)})),
    "recovered": lambda: by_month(months({n: {"separation": 0} for n in (7, 8)})),
    "tiny_fall": lambda: by_month(
        twins(
            "at", {MONTHS[0]: {}, MONTHS[1]: {}, MONTHS[2]: {"separation": 1.2}}, rows=6000, prevalence=0.5
        ),
        margins={"roc_auc": 0.1, "fnr": 0.1, "fpr": 0.1},
    ),
    "few_at_the_end": lambda: by_month(months({11: {"rows": 20, "separation": 0.8}, 12: {"prevalence": 0}})),
    "patchy": patchy,
    "daily": daily,
    "one_month": lambda: by_month(pile(at=MONTHS[0])),
    "unlabelled": lambda: by_month(
        months({12: {"shift": 0.8}}, labelled=0, rows=400).assign(
            region=lambda f: np.where(f.index % 2, "east", "west")
        ),
        missing="pending",
        slices=["region"],
    ),
    "against_training": lambda: by_month(
        {"train": pile(3000, seed=99, at=MONTHS[0]), "test": months({12: {"separation": 0.5}}, rows=400)},
        datasets={"train": {"role": "train"}},
        time={"column": "at", "by": "month", "baseline": "train"},
    ),
    "unlike_training": lambda: binary(
        {"train": pile(), "test": pile(shift=0.8, seed=1)}, datasets={"train": {"role": "train"}}
    ),
    "like_training": lambda: binary(
        {"train": pile(), "test": pile(seed=1)}, datasets={"train": {"role": "train"}}
    ),
}


def _evaluate(spec, data, **options):
    return reportgen.evaluate({"bootstrap": {"resamples": 200}} | spec, data=data, **options)


def _runs(nights):
    """`nights` are each a date, the model's name and its separation."""
    runs = [
        _evaluate(*binary(pile(separation=separation, seed=seed), models={model: "p0"}), as_of=date)
        for seed, (date, model, separation) in enumerate(nights)
    ]
    return reopened(runs[-1].model_copy(update={"findings": []}), [run_of(run) for run in runs[:-1]])


RUNS = {
    "nightly": [(f"2026-03-{day:02}", "model", 1.5 if day < 6 else 0.6) for day in (1, 2, 3, 3, 5, 6, 7)],
    "new_model": [("2026-02-28", "old", 1.5), ("2026-03-31", "new", 1.5)],
    "first_run": [("2026-03-01", "model", 1.5)],
}
NAMES = (*CASES, *RUNS)


@cache
def evaluated(name):
    return _runs(RUNS[name]) if name in RUNS else _evaluate(*CASES[name]())
