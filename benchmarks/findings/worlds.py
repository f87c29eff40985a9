"""Synthetic datasets in which each finding's true answer is known. Each gives a table and its spec."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

SPEC = {"label": "y", "positive_class": 1, "negative_class": 0, "models": {"m": "p"}}
# Most findings do not look at probabilities, whose metrics take half of the time.
RANKED = SPEC | {"models": {"m": {"score": "p", "probability": False}}, "thresholds": [0.5]}
CLUSTER_ROWS = 10


@dataclass(frozen=True)
class Group:
    rows: int
    prevalence: float = 0.1
    auc: float = 0.8
    # Added to every score, which trades misses for false alarms and leaves the AUC alone.
    shift: float = 0


def separation(auc):
    return np.sqrt(2) * stats.norm.ppf(auc)


def draw(random, groups, shape="binormal", design=""):
    """`design` is "weights", or clusters "within" the groups or "across" them."""
    group = np.repeat(np.arange(len(groups)), [each.rows for each in groups])
    prevalence, auc, shift = np.array([(g.prevalence, g.auc, g.shift) for g in groups])[group].T
    positive, noise = random.random(len(group)) < prevalence, random.normal(size=len(group))
    columns = {"y": positive * 1, "g": group}
    if design == "weights":
        columns["w"] = random.lognormal(size=len(group))
    elif design:
        clusters = np.arange(len(group)) // CLUSTER_ROWS
        columns["c"] = clusters if design == "within" else random.permutation(clusters)
        noise = (noise + random.normal(size=clusters[-1] + 1)[columns["c"]]) / np.sqrt(2)
    if shape == "skewed":  # the logarithm of an exponential
        latent = np.log(-special.log_ndtr(-noise)) + 0.577 + positive * special.logit(auc)
    else:
        latent = noise + positive * separation(auc)
    latent = np.round(latent + shift) if shape == "tied" else latent + shift
    spec = RANKED | {key: column for key, column in (("weight", "w"), ("cluster", "c")) if column in columns}
    return pd.DataFrame(columns | {"p": special.expit(latent - 1.2)}), spec


def sliced(*groups, checks=(), **how):
    def world(random):
        frame, spec = draw(random, groups, **how)
        return frame, spec | {"slices": ["g"], "checks": list(checks)}

    return world


def calibrated_slices(*prevalences, rows):
    """Each group's scores are calibrated for its own prevalence, so the pooled AUC is above each one's."""

    def world(random):
        frame, spec = draw(random, [Group(rows, prevalence) for prevalence in prevalences])
        frame["p"] = special.expit(special.logit(frame.p) + special.logit(prevalences)[frame.g])
        return frame, spec | {"slices": ["g"]}

    return world


def monthly(*months, checks=(), **how):
    def world(random):
        frame, spec = draw(random, months, **how)
        start = np.datetime64("2015-01")
        frame["at"] = (start + frame.g.to_numpy()).astype("datetime64[s]")
        time = {"time": {"column": "at", "by": "month"}, "as_of": f"{start + len(months)}-01"}
        return frame, spec | time | {"checks": list(checks)}

    return world


def rivals(count, rows, gain=0.0, prevalence=0.3, slices=0, is_broken=False):
    """The reference and rivals whose scores correlate with it.

    With slices, the first rival is the headline.
    """

    def world(random):
        positive, shared = random.random(rows) < prevalence, random.normal(size=rows)
        scores = {
            f"m{n}": 0.9 * shared
            + 0.436 * random.normal(size=rows)
            + positive * separation(0.8 + gain * (n == 1))
            for n in range(count + 1)
        }
        models = {name: {"score": name, "probability": False} for name in scores}
        spec = {"models": models, "headline": {"model": "m0"}, "thresholds": [1]}
        frame = pd.DataFrame(scores).assign(y=positive * 1, g=np.arange(rows) % max(slices, 1))
        if is_broken:
            frame["m1"] = frame.m1.mask(frame.g == 0, shared)
        return frame, SPEC | spec | ({"slices": ["g"], "headline": {"model": "m1"}} if slices else {})

    return world


def forecasts(rows, prevalence=0.2, slope=1.0, waves=0.0, design=""):
    """The outcome follows the forecast's logit times `slope`, plus waves in it."""

    def world(random):
        logits = 1.3 * random.normal(size=rows) + special.logit(prevalence)
        centred = logits - special.logit(prevalence)
        chance = special.expit(logits + (slope - 1) * centred + waves * np.sin(3 * centred))
        frame, spec, luck = pd.DataFrame({"p": special.expit(logits)}), SPEC, random.normal(size=rows)
        if design == "weights":
            frame["w"], spec = random.lognormal(size=rows), SPEC | {"weight": "w"}
        elif design:
            frame["c"], spec = np.arange(rows) // CLUSTER_ROWS, SPEC | {"cluster": "c"}
            luck = (luck + random.normal(size=rows)[frame.c]) / np.sqrt(2)
        return frame.assign(y=(special.ndtr(luck) < chance) * 1), spec

    return world


def cross_validated(cases, second=1.0, folds=5, repeats=5):
    """Two nearest-mean learners, each trained on five features of its own. `second` scales the latter's."""

    def world(random):
        positive = random.random(cases) < 0.4
        features = (
            random.normal(size=(2, cases, 5)) + 0.5 * positive[:, None] * np.array([1, second])[:, None, None]
        )
        parts = []
        for repeat in range(repeats):
            fold, scores = random.permutation(cases) % folds, np.zeros((2, cases))
            for held in (fold == number for number in range(folds)):
                high, low = (
                    features[:, ~held & side].mean(axis=1, keepdims=True) for side in (positive, ~positive)
                )
                scores[:, held] = ((features[:, held] - (high + low) / 2) * (high - low)).sum(axis=-1)
            columns = dict(zip("ab", special.expit(scores), strict=True))
            parts.append(pd.DataFrame(columns).assign(y=positive * 1, fold=fold, repeat=repeat))
        design = {"fold": "fold", "repeat": "repeat"}
        return pd.concat(parts), SPEC | {"models": {"a": "a", "b": "b"}, "cross_validation": design}

    return world


def many_classes(groups, rows, classes=4, weak=None):
    """Each group has a mix of classes of its own. In the first, the classes may lie less far apart."""

    def world(random):
        mixes = random.dirichlet(np.full(classes, 3), groups)
        label = np.concatenate([random.choice(classes, rows, p=mix) for mix in mixes])
        group = np.repeat(np.arange(groups), rows)
        apart = np.where(group == 0, 1.5 if weak is None else weak, 1.5)
        logits = random.normal(size=(len(label), classes)) + apart[:, None] * np.eye(classes)[label]
        frame = pd.DataFrame(special.softmax(logits, axis=1)).add_prefix("p").assign(y=label, g=group)
        scores = {str(k): f"p{k}" for k in range(classes)}
        return frame, {"label": "y", "models": {"m": {"scores": scores}}, "slices": ["g"]}

    return world


def single(group, **spec):
    return lambda random: (draw(random, [group])[0], RANKED | spec)


def after(earlier, later, role, **spec):
    """A training or validation dataset, and a test dataset."""

    def world(random):
        datasets = {"earlier": {"path": draw(random, [earlier])[0], "role": role}}
        return draw(random, [later])[0], RANKED | {"datasets": datasets} | spec

    return world


def answering(rows, rates):
    """A model that is right nine times in ten, and answers at these rates for the two classes."""

    def world(random):
        label = (random.random(rows) < 0.3) * 1
        says = np.where(random.random(rows) < 0.9, label, 1 - label)
        says = np.where(random.random(rows) < np.array(rates)[label], says, 2)
        return pd.DataFrame({"y": label, "says": says}), SPEC | {
            "models": {"m": {"prediction": "says", "abstain": 2}}
        }

    return world


def classes_found(rates, rows):
    """Equally common classes, each named correctly at its own rate."""

    def world(random):
        label = random.integers(len(rates), size=rows)
        wrong = (label + random.integers(1, len(rates), size=rows)) % len(rates)
        says = np.where(random.random(rows) < np.array(rates)[label], label, wrong)
        return pd.DataFrame({"y": label, "says": says}), {
            "label": "y",
            "models": {"m": {"prediction": "says"}},
        }

    return world
