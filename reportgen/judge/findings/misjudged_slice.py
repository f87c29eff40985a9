"""Does the headline model under- or overstate the risk in some slice, against the rest of its column?"""

from dataclasses import replace

import numpy as np

from reportgen.judge.findings.against_rest import AgainstRest, Column, audited_first, columns_of
from reportgen.judge.findings.judging import Effects, needed_z, overall
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.intervals import intervals_of
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import BINARY

FACTOR = 1.25
"""By which a slice's observed over expected must differ from the rest's to matter."""


def misjudged_slice(results: Results) -> Finding | None:
    """By observed over expected. Parts are the slices that are a yes, or else each column's most pressing.

    Evidence and details are as `AgainstRest.findings` gives them. The detail `understated` is true if the
    slice has more positives for each one expected than the rest has, and `factor` is the largest factor
    between the two, in any slice, that is not ruled out.
    """
    columns = columns_of(results)
    tests = [test for test in map(observed_over_expected, columns) if test.effects.looks > 1]
    # Each slice is looked at in both directions, but two slices make one contrast.
    slices = [test.effects.looks for test in tests]
    z = needed_z(results, sum(2 * count if count > 2 else 2 for count in slices))
    parts = [part for test in tests for part in _misjudged(test, z)]
    factor = max(map(_largest_factor, tests), default=np.inf)
    parts = audited_first(parts, columns)
    return overall("misjudged_slice", parts, factor=factor if np.isfinite(factor) else None)


def observed_over_expected(column: Column) -> AgainstRest:
    metric = BINARY["observed_expected"]
    ratios, observed = intervals_of(column.rows(metric.id)), column.class_weights[:, 1]
    with np.errstate(all="ignore"):
        # Where none occurred, the upper limit is about three over the number expected.
        expected = np.where(observed > 0, observed / ratios.value, 3 / ratios.upper)
    return column.against_rest(metric, np.nan_to_num(expected, posinf=0))


def is_within_margin(test: AgainstRest, index: int) -> bool:
    """Whether a slice's observed over expected is estimated within the margin of the rest's."""
    effects = _misjudgement(test)
    return bool(effects.size.value[index] < np.asarray(effects.margin)[index])


def _misjudgement(test: AgainstRest) -> Effects:
    """How far each slice lies from its rest, in whichever direction it does."""
    difference, is_above = test.difference, test.difference.value > 0
    ends = zip(vars(difference).values(), vars(-difference).values(), strict=True)
    size = Interval(*(np.where(is_above, up, down) for up, down in ends))
    least = test.rest * np.where(is_above, FACTOR - 1, 1 - 1 / FACTOR)
    return replace(test.effects, size=size, z=np.abs(test.effects.z), margin=least)


def _misjudged(whole: AgainstRest, z: float) -> list[Finding]:
    """One misjudged slice makes the others look misjudged the other way, so they are named one at a time."""
    with np.errstate(divide="ignore"):
        distance_from_ideal = np.abs(np.log(whole.own.value))
    found: list[Finding] = []
    measured, is_named = _misjudgement(whole), np.zeros(len(whole.rows), bool)
    test, effects = whole, measured
    while (is_yes := effects.matter(z)).any():
        index = int(np.where(is_yes, distance_from_ideal, -1).argmax())
        # The measured contrast is the one that the tables show, so it is cited wherever it suffices.
        if measured.matter(z)[index] and whole.difference.value[index] * test.difference.value[index] > 0:
            found.append(_part(whole, measured, index, z))
        else:
            found.append(_part(test, effects, index, z, taken_out=len(found)))
        is_named[index] = True
        test = whole.without(is_named)
        effects = _misjudgement(test)
    if found:
        return found
    part = _part(whole, measured, measured.pressing_first(z)[0], z)
    if part.answer == "no" and _largest_factor(whole) >= FACTOR:
        part.answer, part.reason = "not_established", None
    return [part]


def _part(test: AgainstRest, effects: Effects, index: int, z: float, taken_out: int = 0) -> Finding:
    part = test.finding("misjudged_slice", index, effects, z, taken_out)
    part.details["understated"] = bool(test.difference.value[index] > 0)
    return part


def _largest_factor(test: AgainstRest) -> float:
    """The most that any slice's observed over expected may differ from its rest's, either way."""
    with np.errstate(all="ignore"):
        above = 1 + test.difference.upper / test.rest
        below = 1 / np.maximum(1 + test.difference.lower / test.rest, 0)
    factors = np.fmax(above, below)[np.isfinite(test.difference.value)]
    return float(np.nan_to_num(factors, nan=np.inf, posinf=np.inf).max())
