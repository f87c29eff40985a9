"""Are the headline model's probabilities off?"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reportgen.judge.findings.judging import fault_severity
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding
from reportgen.results.curves import Reliability
from reportgen.results.rows import Key, Row
from reportgen.stats.arrays import FloatArray
from reportgen.stats.intervals import z_for
from reportgen.stats.reliability import binomial_p_values, combined_p_value
from reportgen.stats.tasks import TASKS

MARGIN = 0.03
RELATIVE_MARGIN = 0.15
"""Of the rarer outcome's share, where that is less: 3 points would hide any error about a rare class."""
EVIDENCE = {"ece": "ece", "ratio": "observed_expected", "slope": "calibration_slope"}


class _Groups(NamedTuple):
    """The reliability groups."""

    predicted: FloatArray
    observed: FloatArray
    shares: FloatArray
    effective_rows: FloatArray

    @property
    def bias(self) -> float:
        """Positive if the probabilities are too high overall."""
        return float(self.shares @ (self.predicted - self.observed))

    @property
    def error(self) -> float:
        return float(self.shares @ np.abs(self.predicted - self.observed))

    def standard_error(self, independent: bool) -> float:
        """Of a sum of the groups' signed errors. Clusters may move them all together."""
        smoothed = (self.observed * self.effective_rows + 1 / 2) / (self.effective_rows + 1)
        variance = np.maximum(smoothed * (1 - smoothed), self.predicted * (1 - self.predicted))
        errors = self.shares * np.sqrt(variance / self.effective_rows)
        return float(np.linalg.norm(errors, 2 if independent else 1))


def miscalibrated(results: Results) -> Finding | None:
    """Three looks share the error rate: the total, the slope, and the groups, which also see bends.

    `details` hold the `margin`, the `error` and its upper bound on the scale of `ece`, the `expected` and
    `observed` positives, the group that is most clearly off (`worst_`), and `certain_and_wrong` rows.
    `reason` is too_high, too_low, too_extreme, too_timid, reversed or bent. An error that is
    real but under the margin is tiny if it cannot matter, and small if it may.
    """
    headline = results.headline
    where = (headline.dataset, headline.model, None)
    curves = next((c for c in results.curves if (c.dataset, c.model, c.class_name) == where), None)
    if curves is None or curves.reliability is None:
        return None
    dataset = results.headline_dataset
    rows = {part: results.reported.get(Key(id, *where)) for part, id in EVIDENCE.items()}
    evidence = {part: row for part, row in rows.items() if row and row.value is not None}
    confidence, independent = results.settings.confidence, dataset.clusters is None
    groups = _groups_of(curves.reliability)

    p_values = binomial_p_values(groups.observed, groups.predicted, groups.effective_rows)
    looks = {part: _p_value_of_one(row, confidence) for part, row in evidence.items() if part != "ece"}
    level = (1 - confidence) / 4
    off = {part for part, p_value in looks.items() if p_value < level}
    is_established = bool(off) or combined_p_value(p_values, independent) < level * (4 - len(looks))

    # Tenths can hide a rare class's errors in the top one, and the groups a common class's.
    error = max(groups.error, evidence["ece"].value or 0 if "ece" in evidence else 0)
    error_upper = min(error + NormalDist().inv_cdf(confidence) * groups.standard_error(independent), 1)
    observed, predicted = float(groups.shares @ groups.observed), float(groups.shares @ groups.predicted)
    rarer = max(min(share, 1 - share) for share in (observed, predicted))
    margin = results.settings.margins.get("ece", min(MARGIN, RELATIVE_MARGIN * rarer))

    answer: Answer = "no" if error_upper < margin else "not_established"
    reason = ("tiny" if answer == "no" else "small") if is_established else None
    if is_established and error >= margin:
        answer, reason = "yes", _fault(groups, evidence["slope"] if "slope" in off else None)
    has_positive_class = TASKS[results.task].has_positive_class
    worst, total = int(p_values.argmin()), sum(dataset.class_weights)
    details: dict[str, bool | int | float | str | None] = {
        "margin": margin,
        "error": error,
        "error_upper": error_upper,
        "expected": curves.expected_positives,
        "observed": dataset.class_weights[1] if has_positive_class else round(observed * total, 6),
        "certain_and_wrong": curves.certain_and_wrong,
    }
    for name in ("predicted", "observed", "lower", "upper", "rows"):
        details[f"worst_{name}"] = getattr(curves.reliability, name)[worst]
    severity = fault_severity(answer, reason)
    if severity == "none" and details["certain_and_wrong"]:
        severity = "note"
    return Finding(
        id="miscalibrated",
        answer=answer,
        severity=severity,
        reason=reason,
        evidence=evidence,
        details=details,
    )


def _groups_of(stored: Reliability) -> _Groups:
    return _Groups(*map(np.array, (stored.predicted, stored.observed, stored.shares, stored.effective_rows)))


def _p_value_of_one(row: Row, confidence: float) -> float:
    """How surely the figure is not 1, were it normal with the spread that its interval has on that side."""
    end = row.lower if (row.value or 0) > 1 else row.upper
    if row.value is None or end is None or end == row.value:
        return 1
    # The root of a count is nearer to normal than the count is.
    value, end = (math.sqrt(x) if row.metric == "observed_expected" else x for x in (row.value, end))
    z = z_for(confidence) * abs((value - 1) / (value - end))
    return math.erfc(z / math.sqrt(2))


def _fault(groups: _Groups, wrong_slope: Row | None) -> str:
    if wrong_slope and wrong_slope.upper is not None and wrong_slope.upper < 0:
        return "reversed"
    if abs(groups.bias) > 2 / 3 * groups.error:
        return "too_high" if groups.bias > 0 else "too_low"
    # A wrong slope errs one way at the top and the other way at the bottom.
    errors = groups.shares * (groups.predicted - groups.observed)
    tilt = errors.sum() - 2 * errors.cumsum()
    if wrong_slope and wrong_slope.value is not None and np.abs(tilt).max() > 2 / 3 * groups.error:
        return "too_extreme" if wrong_slope.value < 1 else "too_timid"
    return "bent"
