"""Adds to the results what a whole two-class dataset's charts are drawn from, and how its cuts came out."""

from collections.abc import Mapping

import numpy as np

from reportgen.measure.binary import ScoredMeasure
from reportgen.measure.cases import Cases
from reportgen.measure.curves.net_benefit import benefit_of_calls, risks_around
from reportgen.measure.curves.other_prevalences import headline_threshold
from reportgen.measure.cuts.thresholds import cut_infos, cutoff_references
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Figures
from reportgen.measure.plan import Plan
from reportgen.results.curves import DecisionCurves
from reportgen.stats.counts import Counts, net_benefit


def cuts_and_curves(
    dataset: str,
    cases: Cases,
    plan: Plan,
    measures: Mapping[str, Figures],
    cuts: Mapping[str, Mapping[str, float]],
) -> Fields:
    """Call it before the measures become rows: it gives each the row of its cuts."""
    results = {"cuts": [], "curves": [], "decisions": []}
    for model, measure in measures.items():
        if isinstance(measure, ScoredMeasure):
            measure.references.extend(cutoff_references(model, plan, cuts[model]))
            results["cuts"].extend(cut_infos(dataset, model, plan, measure, cuts[model]))
            if measure.curves is not None:
                results["curves"].append(measure.curves)
    if cases.class_rows.all():
        results["decisions"].append(_decision_curves(dataset, cases, plan, measures))
    return results


def _decision_curves(
    dataset: str, cases: Cases, plan: Plan, measures: Mapping[str, Figures]
) -> DecisionCurves:
    risks, (negatives, positives) = risks_around(cases.class_weights), cases.class_weights
    flag_all = net_benefit(Counts(*np.array([positives, negatives, 0, 0])), risks)
    curves = DecisionCurves(dataset=dataset, risk=risks.tolist(), flag_all=flag_all.tolist(), models={})
    for model, measure in measures.items():
        benefit = measure.benefit if isinstance(measure, ScoredMeasure) else None
        if benefit is None:
            counts = measure.calls[headline_threshold(measure, plan)].counts
            benefit = benefit_of_calls(counts, risks, plan.confidence)
        if any(value is not None for value in benefit.value):
            curves.models[model], curves.lower[model], curves.upper[model] = benefit
    return curves
