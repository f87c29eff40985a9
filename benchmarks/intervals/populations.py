"""Synthetic populations whose true metrics are known, and samples from them.

Nothing here imports reportgen: the truth comes from scikit-learn and from textbook formulas.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special, stats
from sklearn import metrics

GRID = 100_000
MAX_FPR = 0.1
TOP_K = 2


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
    def cases(self):
        """Evenly spaced quantiles of each class: their class, probability and weight."""
        positive = np.repeat([False, True], GRID)
        p = self.probability(positive, np.tile(special.ndtri((np.arange(GRID) + 0.5) / GRID), 2))
        return positive, p, np.where(positive, self.prevalence, 1 - self.prevalence) / GRID

    def cells(self, cut):
        """The shares tp, fp, fn and tn."""
        tn, fn = (np.searchsorted(part, cut, "right") / GRID for part in self._ascending)
        positives, negatives = self.prevalence, 1 - self.prevalence
        return (1 - fn) * positives, (1 - tn) * negatives, fn * positives, tn * negatives

    @cached_property
    def _ascending(self):
        return np.sort(self.cases[1].reshape(2, GRID))

    def cut_for(self, share):
        """The cut that flags this share."""
        _, p, weight = self.cases
        return np.quantile(p, 1 - share, weights=weight, method="inverted_cdf")

    def net_benefit(self, risk):
        tp, fp, _, _ = self.cells(risk)
        return tp - fp * risk / (1 - risk)

    def sensitivity_at(self, fpr):
        return self.cells(self._ascending[0, ((1 - fpr) * (GRID - 1)).astype(int)])[0] / self.prevalence

    def risk_at(self, p):
        """The share of positives among the cases with about this probability."""
        above, below = (
            np.array(self.cells(special.expit(special.logit(p) + step))) for step in (-0.03, 0.03)
        )
        tp, fp, _, _ = above - below
        return tp / np.where(tp + fp > 0, tp + fp, np.nan)

    @cached_property
    def truth(self):
        positive, p, weight = self.cases
        logits = special.logit(p)

        def score_equations(a, b):
            residual = weight * (positive - special.expit(a + b * logits))
            return np.array([residual.sum(), residual @ logits]) / self.prevalence

        auc = metrics.roc_auc_score(positive, p)
        return at_cut(*self.cells(self.cut)) | {
            "net_benefit": self.net_benefit(self.cut),
            "roc_auc": auc,
            "gini": 2 * auc - 1,
            "partial_auc": metrics.roc_auc_score(positive, p, max_fpr=MAX_FPR),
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
        "cleared_share": fn + tn,
        "lift": tp / (tp + fp) / (tp + fn),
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
    # "sorted" by label; "weights": log-normal; "stratified": hard cases drawn four times as often;
    # "heavy weights": log-normal with σ = 2, and the heavier a positive case, the lower its score.
    design: str = ""
    clusters: int = 0
    # The part of the variance of both outcome and score that a cluster's rows share.
    shared: float = 0.3
    # If given, the threshold flags this share of each sample.
    top_share: float = 0
    # If given, a miss costs its row's amount, which is log-normal with this σ and the usual mean of 5.
    amounts: float = 0

    def __str__(self):
        population = self.population
        shape = population.shape + (self.rival_shape and f" − {self.rival_shape}")
        notes = [shape, self.design, self.top_share and f"top {self.top_share:.0%}"]
        notes += [self.amounts and f"amounts with σ {self.amounts}"]
        notes += [self.clusters and f"{self.clusters:,} clusters sharing {self.shared:.0%}"]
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
        if self.top_share:
            own = at_cut(*self.population.cells(self.population.cut_for(self.top_share)))
            # The rule fixes these two, so they have no interval to speak of.
            del own["detection_prevalence"], own["cleared_share"]
        if self.rival_auc:
            same_for_both = ("prevalence", "no_information_rate")
            own = {id: value - self.rival.truth[id] for id, value in own.items() if id not in same_for_both}
        return {(id, None): value for id, value in own.items() if id == "cost" or not self.amounts}

    def spec(self):
        return {
            "label": "label",
            "positive_class": 1,
            "negative_class": 0,
            "models": ({"rival": "rival"} if self.rival_auc else {}) | {"model": "model"},
            "thresholds": [
                {"name": "top", "top_share": self.top_share} if self.top_share else self.population.cut
            ],
            "max_fpr": MAX_FPR,
            "costs": {"false_positive": 1, "false_negative": {"column": "amount"} if self.amounts else 5},
        }

    def draw(self, random):
        rows = self.rows * (4 if self.design == "stratified" else 1)
        outcome, draw, other = random.normal(size=(3, rows))
        columns = {}
        if self.clusters:  # of unequal sizes
            sizes = random.gamma(4, size=self.clusters)
            columns["cluster"] = cluster = random.choice(self.clusters, rows, p=sizes / sizes.sum())
            shared = random.normal(size=(3, self.clusters))[:, cluster]
            outcome, draw, other = (
                np.sqrt(1 - self.shared) * np.array([outcome, draw, other]) + np.sqrt(self.shared) * shared
            )
        positive = outcome < special.ndtri(self.population.prevalence)
        if self.design == "heavy weights":
            # Weighted, `size` has mean 2, so the positives' draws are standard normal again.
            size = random.normal(size=rows)
            columns["weight"] = np.exp(2 * size)
            draw = np.where(positive, np.sqrt(1 - 0.4**2) * draw - 0.4 * (size - 2), draw)
        columns |= {"label": positive.astype(np.int8), "model": self.population.probability(positive, draw)}
        if self.rival_auc:
            rival_draw = self.correlation * draw + np.sqrt(1 - self.correlation**2) * other
            columns["rival"] = self.rival.probability(positive, rival_draw)
        if self.amounts:
            columns["amount"] = 5 * random.lognormal(-(self.amounts**2) / 2, self.amounts, rows)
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
        return {
            "label": "label",
            "models": {"model": {"scores": {k: f"p{k}" for k in range(self.classes)}}},
            "top_k": TOP_K,
        }

    def draw(self, random, rows=None):
        label = random.choice(self.classes, rows or self.rows, p=self.shares)
        evidence = random.standard_normal((self.classes, len(label)), dtype=np.float32)
        evidence[label, np.arange(len(label))] += self.separation
        logits = self.separation * evidence + np.log(self.shares, dtype=np.float32)[:, None]
        return {"label": label} | {f"p{k}": p for k, p in enumerate(special.softmax(logits, axis=0))}

    @cached_property
    def truth(self):
        """From a sample fifty or more times as large. Classes studied: the commonest and the rarest."""
        sample = self.draw(np.random.default_rng(0), max(50 * self.rows, 400_000))
        label, p = sample.pop("label"), np.array(list(sample.values()))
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
            "brier": np.square(p - (label == np.arange(self.classes)[:, None])).sum(axis=0).mean(),
            "top_k_accuracy": np.mean((p > p[label, np.arange(len(label))]).sum(axis=0) < TOP_K),
        }
        truth = {(id, None): value for id, value in overall.items()}
        for k in (0, self.classes - 1):
            each = at_cut(
                *metrics.confusion_matrix(label == k, called == k, normalize="all").ravel()[[3, 1, 2, 0]]
            )
            truth |= {(id, str(k)): each[id] for id in ("sensitivity", "specificity", "precision", "f1")}
            truth["roc_auc", str(k)] = aucs[k]
            truth["average_precision", str(k)] = metrics.average_precision_score(label == k, p[k])
        return truth


@dataclass(frozen=True)
class LabelSample:
    """Several labels to a case, from the commonest to one a fifth as common. A case's labels go together."""

    rows: int
    labels: int
    prevalence: float
    auc: float

    def __str__(self):
        return f"{self.rows:,} rows, {self.labels} labels of up to {self.prevalence:.1%}, AUC {self.auc}"

    def spec(self):
        return {
            "multi_label": True,
            "classes": [str(k) for k in range(self.labels)],
            "label": "y{class}",
            "models": {"model": {"scores": "p{class}"}},
            "thresholds": [0.3],
        }

    def draw(self, random, rows=None):
        outcomes, draws = (
            random.normal(size=(2, self.labels, rows or self.rows))
            + random.normal(size=(2, 1, rows or self.rows))
        ) / np.sqrt(2)
        columns = {}
        for k, share in enumerate(np.geomspace(self.prevalence, self.prevalence / 5, self.labels)):
            has = outcomes[k] < special.ndtri(share)
            columns |= {
                f"y{k}": has.astype(np.int8),
                f"p{k}": Population(share, self.auc).probability(has, draws[k]),
            }
        return columns

    @cached_property
    def truth(self):
        """From a very large sample. Of single labels, the rarest is studied."""
        sample = self.draw(
            np.random.default_rng(0), 4_000_000 // self.labels if self.labels > 10 else 400_000
        )
        has, p = (np.column_stack([sample[f"{kind}{k}"] for k in range(self.labels)]) for kind in "yp")
        each = [
            at_cut(*np.bincount(2 * (p[:, k] <= 0.3) + 1 - has[:, k], minlength=4) / len(has))
            for k in range(self.labels)
        ]
        overall = {
            "f1_macro": np.mean([own["f1"] for own in each]),
            "balanced_accuracy": np.mean([own["balanced_accuracy"] for own in each]),
            "f1_micro": 2 * np.sum(has & (p > 0.3)) / (has.sum() + np.sum(p > 0.3)),
            "exact_match": np.all(has == (p > 0.3), axis=1).mean(),
            "hamming_loss": np.mean(has != (p > 0.3)),
            "roc_auc_macro": self.auc,
            "average_precision_macro": metrics.average_precision_score(has, p),
        }
        rarest = {id: each[-1][id] for id in ("sensitivity", "precision", "f1")} | {"roc_auc": self.auc}
        return {(id, None): value for id, value in overall.items()} | {
            (id, str(self.labels - 1)): value for id, value in rarest.items()
        }


@dataclass(frozen=True)
class CrossValidation:
    """Two equally good learners, each a linear discriminant on normal features of its own."""

    rows: int
    prevalence: float
    folds: int
    repeats: int
    features: int = 5
    # Between the classes' means.
    distance: float = 1.5

    def __str__(self):
        return f"{self.rows:,} rows, {self.prevalence:.1%}, {self.repeats} × {self.folds} folds"

    def spec(self):
        return {
            "label": "label",
            "positive_class": 1,
            "models": {"model": "model", "rival": "rival"},
            "thresholds": [self.prevalence],
            "cross_validation": {"fold": "fold", "repeat": "repeat"},
        }

    def _cases(self, random, rows):
        positive = random.random(rows) < self.prevalence
        features = random.normal(size=(2, rows, self.features))
        features[..., 0] += self.distance * positive
        return positive, features

    @staticmethod
    def _learn(features, positive):
        """The coefficients and intercept of the log likelihood ratio."""
        low, high = features[~positive].mean(axis=0), features[positive].mean(axis=0)
        return high - low, (low @ low - high @ high) / 2

    def draw(self, random):
        positive, features = self._cases(random, self.rows)
        parts = []
        for repeat in range(self.repeats):
            fold = np.empty(self.rows, int)
            fold[np.lexsort([random.random(self.rows), positive])] = np.arange(self.rows) % self.folds
            part = {"label": positive * 1, "fold": fold, "repeat": np.full(self.rows, repeat)}
            for name, own in zip(("model", "rival"), features, strict=True):
                part[name] = np.empty(self.rows)
                for held_out in fold == np.arange(self.folds)[:, None]:
                    slopes, intercept = self._learn(own[~held_out], positive[~held_out])
                    logits = own[held_out] @ slopes + intercept + special.logit(self.prevalence)
                    part[name][held_out] = special.expit(logits)
            parts.append(part)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    @cached_property
    def truth(self):
        """By metric: its mean on new data, over training sets of the folds' size."""
        random, found = np.random.default_rng(0), []
        for _ in range(4000):
            positive, features = self._cases(random, self.rows - self.rows // self.folds)
            slopes, intercept = self._learn(features[0], positive)
            lead, level = np.array([slopes[0] * self.distance, intercept]) / np.linalg.norm(slopes)
            caught, alarms = special.ndtr([level + lead, level]) * [self.prevalence, 1 - self.prevalence]
            cells = caught, alarms, self.prevalence - caught, 1 - self.prevalence - alarms
            found.append(at_cut(*cells) | {"roc_auc": special.ndtr(lead / np.sqrt(2))})
        studied = (
            "roc_auc",
            "accuracy",
            "balanced_accuracy",
            "sensitivity",
            "specificity",
            "precision",
            "f1",
        )
        return {id: np.mean([each[id] for each in found]) for id in studied}
