"""Runs reportgen on many samples. Each kind of study yields an `Outcome` for every interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

import reportgen
from benchmarks.intervals.populations import ClassSample, CrossValidation, LabelSample, Sample
from reportgen.columns.chunk import Chunk, Inputs, LoadedTable
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import measure
from reportgen.measure.groups.grouping import WHOLE
from reportgen.measure.groups.whole import measure_whole
from reportgen.measure.plan import Plan
from reportgen.measure.tasks.two_classes import TwoClasses
from reportgen.spec.load import load_spec
from reportgen.workers import Workers

RESAMPLES = 500
# A new seed means drawing new bootstrap weights, which takes longer than a small evaluation.
SAMPLES_PER_SEED = 20


class Outcome(NamedTuple):
    metric: str
    # A class, a table or a part of a curve.
    part: str
    truth: float | None
    value: float | None
    lower: float | None
    upper: float | None
    p_value: float | None = None

    @classmethod
    def of(cls, row, truth, part=None):
        return cls(
            row.metric, part or row.class_name or "", truth, row.value, row.lower, row.upper, row.p_value
        )


def _random(study, number):
    return np.random.default_rng([number, *str(study).encode()])


def _evaluate(spec, frame, method, seed):
    spec = spec | {column: column for column in ("weight", "cluster") if column in frame}
    bootstrap = {"method": method, "resamples": RESAMPLES, "seed": seed}
    return reportgen.evaluate(spec | {"bootstrap": bootstrap}, data={"test": pd.DataFrame(frame)})


def _as_slices(samples, random):
    frames = [pd.DataFrame(sample.draw(random)).assign(g=place) for place, sample in enumerate(samples)]
    frame = pd.concat(frames, ignore_index=True)
    if "cluster" in frame:
        frame["cluster"] = frame.cluster * len(samples) + frame.g
    return frame


@dataclass(frozen=True)
class Whole:
    """Each sample is a dataset. For speed it skips the readers and, unless they are studied, the charts."""

    sample: Sample
    samples: int

    def __str__(self):
        return str(self.sample)

    def datasets(self, method, samples):
        spec = load_spec(self.sample.spec(), {"test": pd.DataFrame()}).spec
        for number in range(samples):
            bootstrap = {"method": method, "resamples": RESAMPLES, "seed": number // SAMPLES_PER_SEED}
            columns = self.sample.draw(_random(self, number))
            chunk = Chunk(
                label=columns["label"],
                scores={model: columns[model] for model in spec.models},
                costs={"false_negative": columns["amount"]} if "amount" in columns else {},
                weight=columns.get("weight"),
                cluster=columns["cluster"].astype(np.uint64) if "cluster" in columns else None,
            )
            inputs = Inputs({"test": LoadedTable([chunk], 0, [], {})}, ["0", "1"], [], frozenset(spec.models))
            plan = Plan.of(
                spec.model_copy(update={"bootstrap": spec.bootstrap.model_copy(update=bootstrap)}), inputs
            )
            rows = DatasetRows.of("test", plan, Workers())
            yield TwoClasses(plan, {"test": rows}), rows

    def outcomes(self, method, samples):
        for evaluator, dataset in self.datasets(method, samples):
            if self.sample.rival_auc or self.sample.top_share:
                # Paired tests and a budget's moving cut come with the charts.
                rows = measure_whole(evaluator, "test", dataset).fields["rows"]
            else:
                rows = next(measure(evaluator, dataset, WHOLE).by_model(["all"])).rows
            for row in rows:
                if bool(row.versus) != bool(self.sample.rival_auc):
                    continue
                truth = self.sample.truth.get((row.metric, None))
                if truth is not None or row.method in ("DeLong", "Clopper-Pearson"):
                    yield Outcome.of(row, truth)


@dataclass(frozen=True)
class Bands(Whole):
    """The charts' pointwise bands. A cell is a third of a curve's points."""

    def outcomes(self, method, samples):
        population = self.sample.population
        for evaluator, rows in self.datasets(method, samples):
            if not rows.labelled.class_rows.all():
                continue
            fields = measure_whole(evaluator, "test", rows).fields
            band, smooth, decisions = (
                fields["curves"][0].band,
                fields["curves"][0].smooth,
                fields["decisions"][0],
            )
            curves = {
                "roc_band": (
                    population.sensitivity_at(np.array(band.fpr[1:-1])),
                    band.lower[1:-1],
                    band.upper[1:-1],
                ),
                "calibration_curve": (
                    population.risk_at(np.array(smooth.predicted)),
                    smooth.lower,
                    smooth.upper,
                ),
                "net_benefit": (
                    population.net_benefit(np.array(decisions.risk)),
                    decisions.lower["model"],
                    decisions.upper["model"],
                ),
            }
            for name, points in curves.items():
                for place, (truth, lower, upper) in enumerate(zip(*points, strict=True)):
                    if lower is not None:
                        third = ("low", "middle", "high")[3 * place // len(points[0])]
                        yield Outcome(name, third, truth, None, lower, upper)


@dataclass(frozen=True)
class Sliced:
    """Each sample is one of many slices of a dataset. A whole dataset takes the same path."""

    sample: Sample | ClassSample | LabelSample
    samples: int = 1000
    at_a_time: int = 100

    def __str__(self):
        return str(self.sample)

    def outcomes(self, method, samples):
        versus = "rival" if getattr(self.sample, "rival_auc", None) else None
        for start in range(0, samples, self.at_a_time):
            frame = _as_slices([self.sample] * self.at_a_time, _random(self, start))
            results = _evaluate(
                self.sample.spec() | {"slices": ["g"], "min_slice_rows": 1}, frame, method, start
            )
            for row in results.rows:
                truth = self.sample.truth.get((row.metric, row.class_name))
                if row.slice and (row.model, row.versus) == ("model", versus) and truth is not None:
                    yield Outcome.of(row, truth)


@dataclass(frozen=True)
class Contrasted:
    """One group among others that are alike: its difference from them, and the gap and ratio over all."""

    first: Sample
    other: Sample
    groups: int = 2
    samples: int = 300

    def __str__(self):
        if self.first == self.other:
            return f"{self.groups} alike: {self.first}"
        return f"{self.first} against {self.groups - 1} of {self.other}"

    def outcomes(self, method, samples):
        for number in range(samples):
            frame = _as_slices([self.first, *[self.other] * (self.groups - 1)], _random(self, number))
            results = _evaluate(self.first.spec() | {"slices": ["g"]}, frame, method, number)
            tables = {
                "difference": [row for row in results.slice_differences if row.slice == "g=0"],
                "gap": results.slice_gaps,
                "ratio": results.slice_ratios,
            }
            for table, rows in tables.items():
                for row in rows:
                    if (key := (row.metric, None)) in self.first.truth:
                        pair = self.first.truth[key], self.other.truth[key]
                        truths = {"difference": pair[0] - pair[1], "gap": np.ptp(pair)}
                        yield Outcome.of(
                            row, min(pair) / max(pair) if table == "ratio" else truths[table], table
                        )


@dataclass(frozen=True)
class Folded:
    """Means over folds, and their differences between two equally good learners."""

    sample: CrossValidation
    samples: int = 300

    def __str__(self):
        return str(self.sample)

    def outcomes(self, method, samples):
        for number in range(samples):
            results = _evaluate(self.sample.spec(), self.sample.draw(_random(self, number)), method, number)
            for row in results.fold_means:
                if row.metric in self.sample.truth:
                    truth = 0 if row.versus else self.sample.truth[row.metric]
                    yield Outcome.of(row, truth, "difference" if row.versus else "mean")
