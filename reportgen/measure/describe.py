"""What was asked, of which models, and when."""

import sys
from typing import Any

import numpy as np

from reportgen.clock import now
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import Measured
from reportgen.measure.fields import Fields
from reportgen.measure.plan import Plan
from reportgen.results.context import (
    CostColumnInfo,
    DatasetInfo,
    Headline,
    ModelInfo,
    Settings,
    ThresholdInfo,
)
from reportgen.spec.keys.datasets import PublishedTable
from reportgen.spec.keys.groups import BaselineSpan
from reportgen.spec.keys.thresholds import CostColumn, Threshold
from reportgen.spec.load import LoadedSpec
from reportgen.spec.look import read_look
from reportgen.stats.arrays import ratio
from reportgen.version import VERSION


def description_of(loaded: LoadedSpec, plan: Plan, headline: DatasetRows | None) -> Fields:
    """`headline` is the headline's dataset, unless that is a published table."""
    spec, inputs = plan.spec, plan.inputs
    models = [
        ModelInfo(
            name=name,
            has_scores=name in plan.targets,
            is_probability=name in inputs.probability_models,
            direction=model.direction,
            may_abstain=bool(model.abstain),
            fitted_on=model.fitted_on,
            columns=[]
            if model.recalibrate
            else [model.prediction]
            if model.prediction
            else list(model.score_columns),
        )
        for name, model in spec.models.items()
    ]
    baseline = spec.time.baseline if spec.time else None
    settings = Settings(
        at_threshold=spec.at_threshold,
        **_costs(plan, headline),
        deployment_prevalence=spec.deployment_prevalence,
        min_slice_rows=spec.min_slice_rows,
        max_fpr=spec.max_fpr,
        top_k=spec.top_k,
        margins=spec.margins,
        baseline=baseline.last if isinstance(baseline, BaselineSpan) else baseline,
        baseline_from=baseline.first if isinstance(baseline, BaselineSpan) else None,
        **spec.bootstrap.model_dump(),
    )
    return {
        "name": spec.name,
        "title": spec.title or spec.name or "Classifier report",
        "created": now(),
        "verdict": None,
        "description": spec.description,
        "about": spec.about,
        "task": plan.task.name,
        "classes": inputs.classes,
        "negative_classes": inputs.negative_classes,
        "models": models,
        "recalibrations": inputs.recalibrations,
        "reference": plan.reference,
        "thresholds": [_threshold_info(threshold, plan) for threshold in spec.thresholds],
        "headline": Headline(**spec.headline.model_dump()),
        "settings": settings,
        "look": read_look(loaded),
        "baselines": [],
        "spec": loaded.public_text,
        "versions": {"reportgen": VERSION, "python": sys.version.split()[0], "numpy": np.__version__},
    }


def _costs(plan: Plan, headline: DatasetRows | None) -> dict[str, Any]:
    """As keywords for `Settings`."""
    found: dict[str, Any] = {"false_positive_cost": None, "false_negative_cost": None, "cost_columns": {}}
    means = np.zeros(2)
    if plan.has_cost_columns and headline and (cases := headline.labelled):
        means = np.nan_to_num(ratio(cases.viewed(plan.priced).class_weights, cases.class_weights))
    for error, mean in zip(("false_positive", "false_negative"), means.tolist(), strict=True):
        cost = getattr(plan.spec.costs, error, None)
        if isinstance(cost, CostColumn):
            found["cost_columns"][error], cost = CostColumnInfo(column=cost.column, times=cost.times), mean
        found[f"{error}_cost"] = cost
    return found


def dataset_info(measured: Measured) -> DatasetInfo:
    """With repeated cross-validation, it counts cases and not their repeats."""
    spec, rows = measured.plan.spec, measured.rows
    dataset, table = spec.datasets[rows.name], rows.table
    cases = rows.labelled or rows.everyone
    class_rows = measured.class_rows[0].round().astype(int).tolist()
    effective_rows = cases.units.effective_rows
    if measured.plan.task.has_several_labels:
        effective_rows = effective_rows.sum(keepdims=True)
    weight = (dataset.weight or spec.weight) if cases.is_weighted else None
    return DatasetInfo(
        name=rows.name,
        role=dataset.role,
        rows=round(measured.sizes[0]),
        dropped=table.dropped,
        weightless=rows.everyone.weightless,
        ignored=table.ignored,
        pending=round(rows.pending / rows.repeats),
        future=table.future,
        undated=table.undated,
        zone=table.zone,
        copy_of=table.copy_of,
        class_rows=class_rows,
        class_weights=measured.class_weights[0].tolist(),
        weight=weight,
        count=dataset.count or spec.count,
        cluster=(dataset.cluster or spec.cluster) if cases.clusters else None,
        clusters=cases.clusters,
        effective_rows=effective_rows.tolist() if weight and rows.labelled else None,
        sources=table.sources,
    )


def published_info(name: str, table: PublishedTable, plan: Plan) -> DatasetInfo:
    class_rows = [table.fp + table.tn, table.tp + table.fn]
    return DatasetInfo(
        name=name,
        role=plan.spec.datasets[name].role,
        is_published=True,
        rows=sum(class_rows),
        class_rows=class_rows,
        class_weights=[float(rows) for rows in class_rows],
    )


def _threshold_info(threshold: Threshold, plan: Plan) -> ThresholdInfo:
    stated = getattr(threshold, threshold.rule)
    return ThresholdInfo(
        name=threshold.name,
        rule=threshold.rule,
        target=stated if isinstance(stated, int | float) else None,
        objective=threshold.maximize or threshold.minimize,
        column=threshold.flagged,
        chosen_on=threshold.chosen_on,
        confidence=threshold.confidence,
        at_deployment_prevalence=plan.prevalence_for(threshold) is not None,
    )
