"""The rule of every finding: an effect must be established, given the looks, and large enough to matter."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.results import Results
from reportgen.results.conclusions import GRAVEST_FIRST, Answer, Finding, Severity
from reportgen.results.intervals import intervals_of, with_figures
from reportgen.results.rows import Key, Row, by_key
from reportgen.stats.arrays import BoolArray, FloatArray, Values
from reportgen.stats.intervals import Interval, Likelihood, z_for
from reportgen.stats.metrics import Metric
from reportgen.stats.tasks import TASKS

MARGIN = 0.02
"""Of a metric's range or, for a loss or a figure with no upper end, of its level."""
FIXED_MARGINS = {"psi": 0.1}
# Each is the other's complement, and the second is a rate of errors.
ERROR_RATES = (("sensitivity", "fnr"), ("specificity", "fpr"), ("accuracy", "error_rate"))
FROM_INTERVALS = "from intervals"
MANY_LOOKS = 125
NOISY_FREEDOM = 80
MOST_PRESSING_FIRST = ("yes", "not_established", "no")


def margin(results: Results, metric: Metric, level: Values = math.nan) -> Values:
    """The least difference in a metric that matters, beside a figure at this level."""
    pair = next((pair for pair in ERROR_RATES if metric.id in pair), (metric.id,))
    stated = FIXED_MARGINS | results.settings.margins
    for id in (metric.id, *pair):
        if id in stated:
            return stated[id]
    if len(pair) > 1:
        # A quarter more errors is the four-fifths rule. Five points matter at any level.
        return np.fmin(np.maximum((level if metric.id == pair[1] else 1 - level) / 4, 0.002), 0.05)
    low, high = metric.bounds
    if math.isinf(high) or metric.kind == "probability":
        return MARGIN * np.abs(level)
    # Near the top of its range, a quarter of what is left.
    return np.fmin(np.maximum((high - level) / 4, 0.005 * (high - low)), MARGIN * (high - low))


def needed_z(results: Results, looks: int) -> float:
    """Each look is for an effect in one direction. One alone needs what an interval needs to exclude zero.

    That spends half of the allowed error. The rest is room for the noise in the intervals' tails.
    """
    z = z_for(results.settings.confidence, looks)
    # Very many groups get fewer buckets and replicates, so their spread is known only as well as Student's t.
    return z + (z**3 + z) / (4 * NOISY_FREEDOM) if looks > MANY_LOOKS else z


def likelihood(results: Results, metric: Metric) -> Likelihood:
    return Likelihood(metric.bounds, z_for(results.settings.confidence))


@dataclass(frozen=True)
class Effects:
    """Of any one shape. Sizes are positive in the direction that is looked for."""

    size: Interval
    z: FloatArray
    margin: Values

    @classmethod
    def shortfall(cls, results: Results, metric: Metric, own: Interval, other: Interval) -> "Effects":
        """How much worse `own` is than `other`, which is independent of it."""
        pair = (own, other) if metric.better == "lower" else (other, own)
        z = likelihood(results, metric).z_of_excess(*pair)
        return cls(pair[0] - pair[1], z, margin(results, metric, other.value))

    @classmethod
    def of_difference(cls, results: Results, size: Interval, margin: Values) -> "Effects":
        reach = np.maximum(np.where(size.value > 0, size.below, size.above), 1e-12)
        return cls(size, size.value / reach * z_for(results.settings.confidence), margin)

    @property
    def looks(self) -> int:
        return int(np.isfinite(self.z).sum())

    def matter(self, z: float) -> BoolArray:
        return (self.z >= z) & (self.size.value >= self.margin)

    def verdict(self, index: Any, z: float) -> tuple[Answer, str | None]:
        """With its reason: an established effect is `tiny` if it cannot matter, `small` if it may."""
        is_established, least = self.z[index] >= z, np.broadcast_to(self.margin, self.z.shape)[index]
        if is_established and self.size.value[index] >= least:
            return "yes", None
        if self.size.upper[index] < least:
            return "no", "tiny" if is_established else None
        return "not_established", "small" if is_established else None

    def pressing_first(self, z: float) -> list[int]:
        """Those that matter, then those that may, then those that are at least established."""
        is_yes, is_established = self.matter(z), self.z >= z
        urgency = np.where(is_established, self.size.lower, self.size.upper) / np.maximum(self.margin, 1e-12)
        is_open = self.size.upper >= self.margin
        order = np.lexsort((-np.nan_to_num(urgency), ~is_established, ~is_open, ~is_yes))
        return order[np.isfinite(self.z[order])].tolist()


def fault_severity(answer: Answer, reason: str | None = None) -> Severity:
    """The severity of an answer to a question that asks after a fault. One that may matter is a note."""
    if answer == "yes":
        return "concern"
    return "note" if reason == "small" else "none"


def overall(id: str, parts: Iterable[Finding], **fields: Any) -> Finding | None:
    """Yes if any part is, no if all are. The severity and evidence are those of the most pressing part."""
    ordered = sorted(parts, key=_pressing)
    if not ordered:
        return None
    first = ordered[0]
    subjects = [subject for part in ordered if part.answer == "yes" for subject in part.subjects]
    return Finding(
        id=id,
        answer=first.answer,
        severity=first.severity,
        subjects=list(dict.fromkeys(subjects)),
        reason=first.reason,
        evidence=first.evidence,
        details=first.details | fields,
        parts=ordered,
    )


def _pressing(part: Finding) -> tuple[int, int, bool]:
    return MOST_PRESSING_FIRST.index(part.answer), GRAVEST_FIRST.index(part.severity), part.reason is None


def exceeds(
    results: Results, row: Row, mark: float, margin: float, sign: int = 1
) -> tuple[Answer, str | None]:
    """Whether the figure is above the mark, or with `sign=-1` below it, by enough to matter.

    The reasons are those of any finding, and `opposite` if it is established to lie on the other side.
    """
    figure = intervals_of([row])
    excess = Interval(figure.value - mark, figure.lower - mark, figure.upper - mark)
    effects, z = Effects.of_difference(results, excess if sign > 0 else -excess, margin), needed_z(results, 1)
    answer, reason = effects.verdict(0, z)
    return answer, "opposite" if effects.z[0] <= -z else reason


def headline_row(
    results: Results, metric: str, table: Sequence[Row] | None = None, **where: Any
) -> Row | None:
    """The row of the headline's dataset, model and threshold, unless `where` says otherwise.

    `table` is another than that of the reported figures, such as `results.gaps`.
    """
    headline, rows = results.headline, results.reported if table is None else by_key(table)
    key = Key(metric, headline.dataset, headline.model, headline.threshold)._replace(**where)
    return rows.get(key) or rows.get(key._replace(threshold=None))


def ranking_metric(results: Results) -> Metric:
    """What tells how well the headline model separates the classes."""
    has_scores = any(model.has_scores for model in results.models if model.name == results.headline.model)
    return TASKS[results.task].separation(has_scores)


def row_like(row: Row, interval: Interval, bounds: tuple[float, float], **key: Any) -> Row:
    """For a figure that a finding works out from others."""
    return replace(with_figures(row, interval, bounds), p_value=None, method=FROM_INTERVALS, note=None, **key)
