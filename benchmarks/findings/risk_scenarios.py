"""Worlds whose true risks are known: groups that are riskier, harder or misjudged, and rivals that differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

import reportgen
from benchmarks.findings.study import Scenario
from benchmarks.findings.worlds import CLUSTER_ROWS, SPEC

BASE_LOGIT = -2.0


@dataclass(frozen=True)
class Site:
    rows: int
    # The mean and the spread of its cases' true logits.
    offset: float = 0
    spread: float = 1.5
    # What the model adds to the true logit there.
    error: float = 0
    # The share of its cases whose scores belong to other cases.
    shuffled: float = 0


def sites(*groups, design="", decimals=None, **spec):
    """`design` is "weights", or "clusters", whose outcomes hang together."""

    def world(random):
        group = np.repeat(np.arange(len(groups)), [site.rows for site in groups])
        traits = np.array([(site.offset, site.spread, site.error, site.shuffled) for site in groups])
        offset, spread, error, shuffled = traits[group].T
        truth, other = BASE_LOGIT + offset + spread * random.normal(size=(2, len(group)))
        said = np.where(random.random(len(group)) < shuffled, other, truth) + error
        frame, luck = pd.DataFrame({"g": group, "p": special.expit(said)}), random.normal(size=len(group))
        keys = {"slices": ["g"], "thresholds": [0.2]}
        if design == "weights":
            frame["w"], keys["weight"] = random.lognormal(size=len(group)), "w"
        elif design:
            frame["c"], keys["cluster"] = np.arange(len(group)) // CLUSTER_ROWS, "c"
            luck = (luck + random.normal(size=len(group))[frame.c]) / np.sqrt(2)
        if decimals:
            frame["p"] = frame.p.round(decimals)
        return frame.assign(y=(special.ndtr(luck) < special.expit(truth)) * 1), SPEC | keys | spec

    return world


def challenger(rows, old=(0.6, 0), new=(0.6, 0), **spec):
    """Each model is the true logit with noise of some size, made calibrated, plus an error."""

    def world(random):
        signal = 1.5 * random.normal(size=rows)
        frame = pd.DataFrame({"y": (random.random(rows) < special.expit(BASE_LOGIT + signal)) * 1})
        for name, (noise, error) in {"old": old, "new": new}.items():
            seen = (signal + noise * random.normal(size=rows)) / (1 + (noise / 1.5) ** 2)
            frame[name] = special.expit(BASE_LOGIT + seen + error)
        keys = {"models": {"old": "old", "new": "new"}, "thresholds": [1 / 6]}
        return frame, SPEC | keys | {"costs": {"false_positive": 1, "false_negative": 5}} | spec

    return world


def names_exactly(question, finding_id, *groups):
    """Asks whether the finding's concerns are these groups and no others."""

    def ask(frame, spec):
        parts = reportgen.evaluate(spec, data={"test": frame}).finding(finding_id).parts
        named = {part.subjects[0] for part in parts if part.severity == "concern"}
        return {question: "yes" if named == {f"g={group}" for group in groups} else "no"}

    return {"truths": {question: True}, "ask": ask}


BLAMELESS = {"misjudged_slice": False, "weak_slice:concern": False, "uneven_errors:concern": False}
RISKIER = (*[Site(1000)] * 3, Site(1000, offset=1.2))
BLIND = (*[Site(1000)] * 3, Site(1000, offset=0.8, error=-0.8))

SCENARIOS = [
    Scenario("True risks, 1 of 4 slices of 1,000 rows riskier", sites(*RISKIER), BLAMELESS),
    Scenario("True risks, 1 of 4 slices riskier, weights", sites(*RISKIER, design="weights"), BLAMELESS),
    Scenario("True risks, 1 of 4 slices riskier, clusters", sites(*RISKIER, design="clusters"), BLAMELESS),
    Scenario("True risks to one decimal, 2 like slices", sites(*[Site(2000)] * 2, decimals=1), BLAMELESS),
    Scenario(
        "True risks, 30 slices of 40 to 1,500 rows, 2% to 40% positive",
        sites(*map(Site, np.geomspace(1500, 40, 30).astype(int), np.tile([-3, -1.5, 0, 0.7, 1.4], 6))),
        BLAMELESS,
    ),
    Scenario(
        "True risks, 1 of 4 slices of 1,500 rows with a narrow mix",
        sites(*[Site(1500)] * 3, Site(1500, offset=0.5, spread=0.5)),
        BLAMELESS | {"weak_slice": True},
    ),
    Scenario(
        "All odds 2.7 times too high, 4 like slices",
        sites(*[Site(1000, error=1)] * 4),
        {"misjudged_slice": False},
    ),
    Scenario(
        "Blind to a third of the risk in 1 of 4 slices of 500 rows",
        sites(*[Site(500)] * 3, Site(500, offset=0.8, error=-0.8)),
        {"misjudged_slice": True},
    ),
    Scenario(
        "Blind to a third of the risk in 1 of 4 slices of 1,000 rows",
        sites(*BLIND),
        **names_exactly("Only the misjudged slice is named", "misjudged_slice", 3),
    ),
    Scenario(
        "Risk overstated by two thirds in 1 of 2 slices of 1,000 rows",
        sites(Site(1000), Site(1000, error=0.9)),
        {"misjudged_slice": True, "uneven_errors:concern": True},
    ),
    Scenario(
        "Half the scores are another case's in 1 of 4 slices of 1,000 rows",
        sites(*[Site(1000)] * 3, Site(1000, shuffled=0.5)),
        {"weak_slice:concern": True},
    ),
    Scenario(
        "Scores are noise in the slice that holds 4 in 5 of 4,000 rows",
        sites(Site(800), Site(3200, shuffled=1)),
        {"weak_slice:concern": True},
    ),
    Scenario(
        "2 useless and 2 poor among 8 slices of 1,500 rows",
        sites(*[Site(1500, shuffled=1)] * 2, *[Site(1500, shuffled=0.3)] * 2, *[Site(1500)] * 4),
        **names_exactly("Just the weak slices are named", "weak_slice", 0, 1, 2, 3),
    ),
    Scenario("A rival as good on all three grounds, 2,000 rows", challenger(2000), {"better_model": False}),
    Scenario(
        "A rival ranks better, but its cut costs half as much again",
        challenger(4000, old=(1, 0), new=(0, -1.8)),
        {"better_model": False},
    ),
    Scenario(
        "A rival ranks as well, and is calibrated where the reference is not",
        challenger(2000, old=(0.6, -1.5)),
        {"better_model": True},
    ),
]
