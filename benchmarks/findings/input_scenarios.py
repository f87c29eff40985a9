"""Worlds in which inputs move or stay, and in which a fall is or is not only a new mix of cases."""

import numpy as np
from scipy import special

import reportgen
from benchmarks.findings.segment_scenarios import CATEGORIES, NUMBERS, inputs, risks
from benchmarks.findings.study import Scenario, answer
from benchmarks.findings.worlds import RANKED

MONTHS, LATE = 12, 3
RIGHT_COLUMN = "mix_changed names only the right column"


def year(change=None, monthly=1500, wobble=0.0, cluster_rows=0):
    """The model never could rank the cases with c2 = e. `change` alters the last months' rows in place."""

    def world(random):
        frame, spec = inputs(random, MONTHS * monthly), {"features": NUMBERS + CATEGORIES}
        month = np.repeat(np.arange(MONTHS), monthly)
        frame["x3"] += wobble * random.normal(size=MONTHS)[month]
        frame["c2"] = np.where(random.random(len(frame)) < 0.05, "e", random.choice(list("abcd"), len(frame)))
        if cluster_rows:
            frame["id"], spec["cluster"] = np.arange(len(frame)) // cluster_rows, "id"
            frame["x5"] = random.normal(size=len(frame))[frame.id]
        frame["is_noise"] = False
        if change:
            change(random, frame, month >= MONTHS - LATE)
        logits = risks(random, frame)
        frame["y"] = (random.random(len(frame)) < special.expit(logits)) * 1
        is_noise = frame.is_noise | (frame.c2 == "e")
        frame["p"] = special.expit(np.where(is_noise, random.permutation(logits), logits))
        frame["at"] = (np.datetime64("2025-01") + month).astype("datetime64[s]")
        return frame, RANKED | spec | {"time": {"column": "at", "by": "month"}, "as_of": "2026-01-01"}

    return world


def drifts(random, frame, is_late):
    frame.loc[is_late, "x4"] += 0.5


def goes_blank(random, frame, is_late):
    frame.loc[is_late & (random.random(len(frame)) < 0.1), "x4"] = np.nan


def new_mix(random, frame, is_late):
    frame.loc[is_late & (random.random(len(frame)) < 0.35), "c2"] = "e"
    drifts(random, frame, is_late)


def breaks_while_inputs_drift(random, frame, is_late):
    frame["is_noise"] = is_late & (random.random(len(frame)) < 0.35)
    frame.loc[is_late, ["x0", "x4"]] += 0.5


def against_training(change=None, rows=3000):
    def world(random):
        frame, spec = year(change, rows)(random)
        datasets = {"train": {"path": frame[:rows], "role": "train"}}
        return frame[-rows:], RANKED | {"features": spec["features"], "datasets": datasets}

    return world


def which_column(frame, spec):
    results = reportgen.evaluate(spec, data={"test": frame})
    finding = results.finding("mix_changed")
    is_right = finding is not None and finding.subjects == ["c2"]
    return {"mix_changed": answer(results, "mix_changed"), RIGHT_COLUMN: "yes" if is_right else "no"}


STAY, MOVE, MIX = (
    {"inputs_shifted": False},
    {"inputs_shifted": True},
    {"mix_changed": True, RIGHT_COLUMN: True},
)
SCENARIOS = [
    Scenario("Steady inputs, 1,500 rows a month", year(), STAY),
    Scenario("Steady inputs, 60 rows a month", year(monthly=60), STAY),
    Scenario("Steady inputs that wobble from month to month", year(wobble=0.15), STAY),
    Scenario("Steady inputs, 30 clusters a month", year(cluster_rows=50), STAY),
    Scenario("Steady inputs, against training", against_training(), STAY),
    Scenario("Inputs: one drifts by half its spread", year(drifts), MOVE),
    Scenario("Inputs: one goes blank in a tenth of rows", year(goes_blank), MOVE),
    Scenario("Inputs: one drifts, against training", against_training(drifts), MOVE),
    Scenario(
        "Inputs drift harmlessly while the model breaks",
        year(breaks_while_inputs_drift),
        {"mix_changed": False},
    ),
    Scenario("Inputs: more cases that it never could rank", year(new_mix), MIX, which_column),
    Scenario("Inputs: more such cases than in training", against_training(new_mix), MIX, which_column),
]
