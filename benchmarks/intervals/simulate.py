"""Runs reportgen's statistics on many samples. It skips the readers and the charts' tables, for speed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.data.chunk import Chunk, Inputs
from reportgen.evaluation.binary import measure_models, paired_test, rank_models
from reportgen.evaluation.cases import FULL, prepare
from reportgen.evaluation.measure import rows_of, rows_of_difference
from reportgen.evaluation.multiclass import measure_classes
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.thresholds import cuts_for
from reportgen.spec.load import load_spec
from reportgen.workers import Workers

# A new seed means drawing new bootstrap weights, which takes longer than a small evaluation.
SAMPLES_PER_SEED = 20


def simulate(sample, method, samples, resamples=500):
    """For each sample, its rows by (metric, class): the model's own, or its differences from a rival."""
    spec = load_spec(sample.spec(), {"test": pd.DataFrame()}).spec
    classes = [str(k) for k in range(getattr(sample, "classes", 2))]
    inputs = Inputs({}, classes, [], frozenset(spec.models))
    for number in range(samples):
        if number % SAMPLES_PER_SEED == 0:
            bootstrap = spec.bootstrap.model_copy(
                update={"method": method, "resamples": resamples, "seed": number}
            )
            plan = Plan(spec.model_copy(update={"bootstrap": bootstrap}), inputs)
        chunk = _chunk(sample.draw(np.random.default_rng([number, *str(sample).encode()])), spec)
        cases = prepare(Workers(), [chunk], len(classes), plan.resampler.seed, FULL)
        yield {(row.metric, row.class_name): row for row in _rows(cases, plan)}


def _chunk(columns, spec):
    chunk = Chunk(
        label=columns["label"],
        scores={model: columns[model] for model in spec.models},
        weight=columns.get("weight"),
        cluster=columns["cluster"].astype(np.uint64) if "cluster" in columns else None,
    )
    return (
        replace(chunk, predictions={"model": columns["model"].argmax(axis=0)})
        if spec.is_multiclass
        else chunk
    )


def _rows(cases, plan):
    if plan.spec.is_multiclass:
        return rows_of({"model": measure_classes(cases, plan, "model")}, plan.row_maker, dataset="test")
    ranked = rank_models(cases, plan, {}, compare=True)
    measures = measure_models(cases, plan, ranked, cuts_for("test", plan, {"test": ranked}))
    if "rival" not in measures:
        return rows_of(measures, plan.row_maker, dataset="test")
    delong = replace(measures["model"], calls={}, overall=[], references=[paired_test(plan, ranked, "model")])
    where = {"dataset": "test", "model": "model", "versus": "rival"}
    return [
        *rows_of_difference(measures["model"], measures["rival"], plan.row_maker, True, **where),
        *rows_of({"model": delong}, plan.row_maker, dataset="test"),
    ]
