"""Worlds in which the model fails in a segment of its features, or in which a segment only differs."""

import numpy as np
import pandas as pd
from scipy import special

import reportgen
from benchmarks.findings.study import Scenario, answer
from benchmarks.findings.worlds import RANKED

NUMBERS, CATEGORIES = [f"x{n}" for n in range(6)], [f"c{n}" for n in range(4)]
FEATURES = [*NUMBERS, *CATEGORIES, "site"]
FIRST_NAMED = "weak_segment named first"


def inputs(random, rows):
    numbers = {name: random.normal(size=rows) for name in NUMBERS}
    frame = pd.DataFrame(numbers | {name: random.choice(list("abcde"), rows) for name in CATEGORIES})
    return frame.assign(site=np.resize(list("abcdefghijkl"), rows))


def in_corner(frame):
    """A twentieth of the rows."""
    return (frame.x2 > 0.6745) & (frame.c3 == "b")


def in_tail(frame):
    """A twentieth of the rows."""
    return frame.x4 > 1.645


def all_but_a_tail(frame):
    """Nine tenths of the rows."""
    return frame.x4 < 1.28


def all_but_one_site(frame):
    """Eleven twelfths of the rows."""
    return frame.site != "a"


def all_but_a_corner(frame):
    """Nine tenths of the rows, which no one segment describes."""
    return (frame.x2 < 0) | (frame.c3 != "b")


def risks(random, frame, prevalence=0.2):
    """The true logits, which some of the features explain."""
    explained = 0.9 * frame.x0 + 0.6 * frame.x1 + 0.8 * (frame.c0 == "a")
    return (explained + random.normal(size=len(frame)) + special.logit(prevalence) - 0.6).to_numpy()


def searched(rows=20_000, noise=None, riskier=0.0, told=True, design="", prevalence=0.2):
    """Scores are noise where `noise` says. The corner is `riskier` by so many logits, perhaps untold."""

    def world(random):
        frame, spec = inputs(random, rows), RANKED | {"features": FEATURES}
        logits, extra = risks(random, frame, prevalence), riskier * in_corner(frame).to_numpy()
        luck = random.normal(size=rows)
        if design == "weights":
            frame["w"], spec["weight"] = random.lognormal(sigma=0.7, size=rows), "w"
        elif design == "clusters":
            frame["id"], spec["cluster"] = np.arange(rows) // 10, "id"
            frame["x5"] = random.normal(size=rows)[frame.id]
            luck = (luck + random.normal(size=rows)[frame.id]) / np.sqrt(2)
        frame["y"] = (special.ndtr(luck) < special.expit(logits + extra)) * 1
        scores = logits + extra * told
        frame["broken"] = noise(frame) if noise else False
        frame["p"] = special.expit(np.where(frame.broken, random.permutation(scores), scores))
        if design == "hard labels":
            frame["p"], spec = (frame.p > 0.25) * 1, spec | {"models": {"m": {"prediction": "p"}}}
            del spec["thresholds"]
        return frame, spec

    return world


def many_classes(noise=None, rows=20_000):
    """Scores are the true chances of four classes, which are harder to tell apart where x0 is low."""

    def world(random):
        frame = inputs(random, rows)
        chances = special.softmax(
            random.normal(size=(rows, 4)) * np.exp(0.7 + 0.3 * frame[["x0"]].to_numpy()), 1
        )
        frame["y"] = (random.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1).clip(max=3)
        frame["broken"] = noise(frame) if noise else False
        frame[["p0", "p1", "p2", "p3"]] = np.where(frame[["broken"]], random.permutation(chances), chances)
        models = {"m": {"scores": {str(k): f"p{k}" for k in range(4)}}}
        return frame, {"label": "y", "models": models, "features": FEATURES}

    return world


def mostly_alike(rows=8000, told=True):
    """True risks. Nine tenths of the cases are much alike, and perhaps riskier than the scores say."""

    def world(random):
        frame = inputs(random, rows)
        is_alike = all_but_a_tail(frame)
        logits = np.where(is_alike, 0.7, 2) * random.normal(size=rows) - 1.5
        frame["y"] = (random.random(rows) < special.expit(logits + is_alike * (not told))) * 1
        return frame.assign(p=special.expit(logits)), RANKED | {"features": FEATURES}

    return world


def rows_of(frame, segment):
    is_in = np.ones(len(frame), bool)
    for condition in segment.conditions:
        values = frame[condition.column]
        if condition.values is not None:
            is_in &= values.isin(condition.values)
        if condition.above is not None:
            is_in &= values > condition.above
        if condition.up_to is not None:
            is_in &= values <= condition.up_to
    return is_in


def first_named(frame, spec):
    """The first segment is the broken one if they share over half of the rows that are in either."""
    results = reportgen.evaluate(spec, data={"test": frame})
    named = rows_of(frame, results.segments[0]) if results.segments else ~frame.broken
    is_right = (named & frame.broken).sum() > (named | frame.broken).sum() / 2
    return {"weak_segment": answer(results, "weak_segment"), FIRST_NAMED: "yes" if is_right else "no"}


def broken(name, world):
    return Scenario(name, world, {"weak_segment": True, FIRST_NAMED: True}, first_named)


SOUND = {"weak_segment": False}
SCENARIOS = [
    Scenario("Segments of true risks, 2,000 rows", searched(2000), SOUND),
    Scenario("Segments of true risks, 20,000 rows", searched(), SOUND),
    Scenario("Segments of true risks, weights", searched(design="weights"), SOUND),
    Scenario("Segments of true risks, clusters", searched(design="clusters"), SOUND),
    Scenario("Segments of true chances of 4 classes", many_classes(), SOUND),
    Scenario("A segment is riskier, and the scores say so", searched(riskier=2), SOUND),
    Scenario("A segment is riskier, and the scores do not say so", searched(riskier=1.5, told=False), SOUND),
    Scenario("A segment of 90% is harder, and the scores say so", mostly_alike(), SOUND),
    Scenario("A segment of 90% is harder, and riskier than the scores say", mostly_alike(told=False), SOUND),
    broken("A segment of 90% of 8,000 rows is noise", searched(8000, all_but_a_tail)),
    broken("A segment of 11 of 12 sites is noise, 8,000 rows", searched(8000, all_but_one_site)),
    broken("A segment of 90% is noise, 4 classes", many_classes(all_but_a_tail, 8000)),
    Scenario(
        "All but a segment of two conditions is noise",
        searched(noise=all_but_a_corner),
        {"weak_segment": True},
    ),
    broken("A segment of two conditions is noise, 5% of 20,000 rows", searched(noise=in_corner)),
    broken("A segment in one tail is noise, 5% of 20,000 rows", searched(noise=in_tail)),
    broken("A segment is noise, weights", searched(noise=in_corner, design="weights")),
    broken("A segment is noise, clusters", searched(noise=in_corner, design="clusters")),
    broken("A segment is noise, hard labels", searched(noise=in_corner, design="hard labels")),
    broken("A segment is noise, 3% positive", searched(noise=in_corner, prevalence=0.02)),
    broken("A segment is noise, 4 classes", many_classes(in_corner)),
]
