"""Synthetic populations whose true metrics are known, and samples from them.

Nothing here imports reportgen: the truth comes from scikit-learn and from textbook formulas.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special, stats
from sklearn import metrics

GRID = 200_000


@dataclass(frozen=True)
class Population:
    """Two classes. A case's score is a function of its class and of a standard normal draw."""

    prevalence: float
    auc: float
    shape: str = "binormal"

    def probability(self, positive, draw):
        shift = np.sqrt(2) * stats.norm.ppf(self.auc)
        if self.shape == "wide":  # positives vary twice as much
            latent = np.where(positive, shift * np.sqrt(2.5) + 2 * draw, draw) / np.sqrt(2.5)
        elif self.shape == "skewed":  # the logarithm of an exponential
            separation = special.logit(self.auc)
            latent = (np.log(-special.log_ndtr(-draw)) + 0.577 + positive * separation) * shift / separation
        elif self.shape == "hidden":  # the lowest tenth of positives look like negatives
            share = special.ndtr(draw)
            hidden, seen = (
                special.ndtri(np.minimum(share * 10, 1 - 1e-12)),
                special.ndtri(abs(share - 0.1) / 0.9),
            )
            latent = np.where(positive, np.where(share < 0.1, hidden, shift + seen), draw)
        else:
            latent = draw + positive * shift
        if self.shape == "tied":  # about ten distinct scores
            latent = np.round(latent - shift / 2 - 0.5) + shift / 2 + 0.5
        logits = shift * (latent - shift / 2) + special.logit(self.prevalence)
        return special.expit(np.clip(logits, -30, 30))

    @property
    def cut(self):
        """Where a calibrated model makes both errors at the same rate."""
        return self.prevalence

    @cached_property
    def truth(self):
        """The metrics of evenly spaced quantiles of each class."""
        positive = np.repeat([False, True], GRID)
        p = self.probability(positive, np.tile(special.ndtri((np.arange(GRID) + 0.5) / GRID), 2))
        weight = np.where(positive, self.prevalence, 1 - self.prevalence) / GRID
        tn, fp, fn, tp = metrics.confusion_matrix(positive, p > self.cut, sample_weight=weight).ravel()
        logits = special.logit(p)

        def score_equations(a, b):
            residual = weight * (positive - special.expit(a + b * logits))
            return np.array([residual.sum(), residual @ logits]) / self.prevalence

        return at_cut(tp, fp, fn, tn) | {
            "roc_auc": metrics.roc_auc_score(positive, p),
            "average_precision": metrics.average_precision_score(positive, p, sample_weight=weight),
            "brier": metrics.brier_score_loss(positive, p, sample_weight=weight),
            "log_loss": metrics.log_loss(positive, p, sample_weight=weight),
            "observed_expected": self.prevalence / (weight @ p),
            "calibration_slope": optimize.fsolve(lambda x: score_equations(*x), [0, 1])[1],
            "calibration_intercept": optimize.brentq(lambda a: score_equations(a, 1)[0], -30, 30),
        }


def at_cut(tp, fp, fn, tn):
    """From shares that add up to 1. A miss costs 5 and a false alarm 1."""
    sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
    chance = (tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)
    return {
        "accuracy": tp + tn,
        "error_rate": fp + fn,
        "balanced_accuracy": (sensitivity + specificity) / 2,
        "kappa": (tp + tn - chance) / (1 - chance),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "precision": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "fpr": 1 - specificity,
        "fnr": 1 - sensitivity,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "youden_j": sensitivity + specificity - 1,
        "lr_positive": sensitivity / (1 - specificity),
        "lr_negative": (1 - sensitivity) / specificity,
        "prevalence": tp + fn,
        "detection_rate": tp,
        "detection_prevalence": tp + fp,
        "no_information_rate": max(tp + fn, tn + fp),
        "cost": fp + 5 * fn,
    }


@dataclass(frozen=True)
class Sample:
    """How two-class rows are drawn. With a rival, the figures studied are the differences from it."""

    rows: int
    population: Population
    rival_auc: float | None = None
    rival_shape: str = ""
    correlation: float = 0.8
    # "sorted" by label; "weights": log-normal; "stratified": hard cases drawn four times as often.
    design: str = ""
    clusters: int = 0

    def __str__(self):
        population = self.population
        shape = population.shape + (self.rival_shape and f" − {self.rival_shape}")
        notes = [shape, self.design, self.clusters and f"{self.clusters} clusters"]
        auc = f"{population.auc}" + (f" − {self.rival_auc}" if self.rival_auc else "")
        return f"{self.rows:,} rows, {population.prevalence:.1%}, AUC {auc}, " + ", ".join(
            filter(None, notes)
        )

    @cached_property
    def rival(self):
        return Population(
            self.population.prevalence, self.rival_auc, self.rival_shape or self.population.shape
        )

    @cached_property
    def truth(self):
        """By (metric, class)."""
        own = self.population.truth
        if self.rival_auc:
            same_for_both = ("prevalence", "no_information_rate")
            own = {id: value - self.rival.truth[id] for id, value in own.items() if id not in same_for_both}
        return {(id, None): value for id, value in own.items()}

    def spec(self):
        return {
            "label": "label",
            "positive_class": 1,
            "negative_class": 0,
            "models": ({"rival": "rival"} if self.rival_auc else {}) | {"model": "model"},
            "thresholds": [self.population.cut],
            "costs": {"false_positive": 1, "false_negative": 5},
        }

    def draw(self, random):
        rows = self.rows * (4 if self.design == "stratified" else 1)
        outcome, draw, other = random.normal(size=(3, rows))
        columns = {}
        if self.clusters:  # of unequal sizes; they share 30% of the variance of both outcome and score
            sizes = random.gamma(4, size=self.clusters)
            columns["cluster"] = cluster = random.choice(self.clusters, rows, p=sizes / sizes.sum())
            shared = random.normal(size=(3, self.clusters))[:, cluster]
            outcome, draw, other = np.sqrt(0.7) * np.array([outcome, draw, other]) + np.sqrt(0.3) * shared
        positive = outcome < special.ndtri(self.population.prevalence)
        columns |= {"label": positive.astype(np.int8), "model": self.population.probability(positive, draw)}
        if self.rival_auc:
            rival_draw = self.correlation * draw + np.sqrt(1 - self.correlation**2) * other
            columns["rival"] = self.rival.probability(positive, rival_draw)
        keep = np.arange(rows)
        if self.design == "sorted":
            keep = np.lexsort([columns["model"], positive])
        elif self.design == "weights":
            columns["weight"] = random.lognormal(0, 0.7, rows)
        elif self.design == "stratified":
            chance = np.where(positive | (draw > 1), 0.5, 0.125)
            columns["weight"], keep = 1 / chance, np.flatnonzero(random.random(rows) < chance)
        return {name: values[keep] for name, values in columns.items()}


@dataclass(frozen=True)
class ClassSample:
    """Many classes. Evidence is normal noise, raised for the actual class; Bayes' rule makes it a score."""

    rows: int
    classes: int
    separation: float
    # The commonest class's share over the rarest's.
    imbalance: float = 1

    def __str__(self):
        return f"{self.rows:,} rows, {self.classes} classes, {self.imbalance}:1, separation {self.separation}"

    @property
    def shares(self):
        sizes = np.geomspace(self.imbalance, 1, self.classes)
        return sizes / sizes.sum()

    def spec(self):
        return {"label": "label", "models": {"model": {"scores": {k: f"p{k}" for k in range(self.classes)}}}}

    def draw(self, random, rows=None):
        label = random.choice(self.classes, rows or self.rows, p=self.shares)
        evidence = random.standard_normal((self.classes, len(label)), dtype=np.float32)
        evidence[label, np.arange(len(label))] += self.separation
        logits = self.separation * evidence + np.log(self.shares, dtype=np.float32)[:, None]
        return {"label": label, "model": special.softmax(logits, axis=0)}

    @cached_property
    def truth(self):
        """From a sample fifty or more times as large. Classes studied: the commonest and the rarest."""
        sample = self.draw(np.random.default_rng(0), max(50 * self.rows, 400_000))
        label, p = sample["label"], sample["model"]
        called = p.argmax(axis=0)
        equal = 1 / np.bincount(label)[label]
        aucs = [metrics.roc_auc_score(label == k, p[k]) for k in range(self.classes)]
        pair_aucs = [
            metrics.roc_auc_score(label == k, p[k], sample_weight=equal) for k in range(self.classes)
        ]
        overall = {
            "accuracy": metrics.accuracy_score(label, called),
            "balanced_accuracy": metrics.balanced_accuracy_score(label, called),
            "kappa": metrics.cohen_kappa_score(label, called),
            "mcc": metrics.matthews_corrcoef(label, called),
            "no_information_rate": self.shares[0],
            "f1_macro": metrics.f1_score(label, called, average="macro"),
            "f1_weighted": metrics.f1_score(label, called, average="weighted"),
            "roc_auc_macro": np.mean(aucs),
            "roc_auc_hand_till": np.mean(pair_aucs),
            "log_loss": -np.log(p[label, np.arange(len(label))]).mean(dtype=float),
        }
        truth = {(id, None): value for id, value in overall.items()}
        for k in (0, self.classes - 1):
            each = at_cut(
                *metrics.confusion_matrix(label == k, called == k, normalize="all").ravel()[[3, 1, 2, 0]]
            )
            truth |= {(id, str(k)): each[id] for id in ("sensitivity", "specificity", "precision", "f1")}
            truth["roc_auc", str(k)] = aucs[k]
        return truth
