"""How much of a difference in precision or accuracy is only a difference in prevalence."""

from collections.abc import Callable

import numpy as np

from reportgen.judge.findings.judging import likelihood
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Row
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import BINARY

Rows = Callable[[str], Row | None]
"""One group's row for a metric."""

LEAST_ODDS_RATIO = 1.25


def prevalence_effect(results: Results, own: Rows, other: Rows, z: float) -> Finding | None:
    """`prevalence_differs`, only if that is established, by a quarter of the odds or more.

    Evidence: `prevalence`, `precision` and `accuracy`, each also with `other_` before it. Details, for the
    last two: `METRIC_at_other_prevalence`, and `METRIC_explained`, the share of the difference that this
    closes. It is absent if the metric's difference is not established, and 0 if prevalence works against it.
    """

    def is_apart(metric: str, needed: float) -> bool:
        pair = (intervals_of([rows(metric)]) for rows in (own, other))
        return bool(np.abs(likelihood(results, BINARY[metric]).z_of_excess(*pair))[0] >= needed)

    here, there = intervals_of([own("prevalence"), other("prevalence")]).value
    odds = sorted([here * (1 - there), there * (1 - here)])
    if not is_apart("prevalence", z) or odds[1] < LEAST_ODDS_RATIO * odds[0]:
        return None
    finding = Finding(id="prevalence_differs", answer="yes", reason="rarer" if here < there else "commoner")
    caught, cleared = intervals_of([own("sensitivity"), own("specificity")]).value
    counts = Counts(caught, 1 - cleared, 1 - caught, cleared).at_prevalence(there)
    for metric in ("prevalence", "precision", "accuracy"):
        mine, theirs = own(metric), other(metric)
        if not (mine and theirs) or mine.value is None or theirs.value is None:
            continue
        finding.evidence |= {metric: mine, f"other_{metric}": theirs}
        if metric != "prevalence" and np.isfinite(adjusted := float(BINARY[metric].compute(counts))):
            finding.details[f"{metric}_at_other_prevalence"] = adjusted
            if is_apart(metric, likelihood(results, BINARY[metric]).z):
                share = (adjusted - mine.value) / (theirs.value - mine.value)
                finding.details[f"{metric}_explained"] = min(max(share, 0.0), 1.0)
    return finding
