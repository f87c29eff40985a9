"""The scores at which a report gives a model's counts. All its charts and tables share this one set.

The ROC curve shows each rank's label, so two published cuts close together would tie a label to a score.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.plan import Plan
from reportgen.stats.arrays import FloatArray, IntArray
from reportgen.stats.binning import edges_of_cuts
from reportgen.stats.spacing import Spacing, shortest_decimal

ROOMY = 50
"""With this many times the least number of rows, the tenths' cuts leave room for others between them."""


@dataclass(frozen=True)
class PublishedCuts:
    # By key, its boundary in the tally. Several keys can lie in one gap between scores.
    boundaries: dict[float, int]
    # By boundary, the key to print. The spec's thresholds are not among them.
    keys: dict[int, float]


def least_rows(cases: Cases, plan: Plan) -> int:
    least = plan.spec.min_slice_rows
    return least * cases.repeats if least > 1 else 1


def choose_cuts(
    scores: ScoreTally, stated: Iterable[float], grid: FloatArray, least: int, inclusive: bool
) -> PublishedCuts:
    """The spec's cuts, then as many as fit of the charts' round `grid`, then of the knots. All are keys."""
    order, above = scores.order, scores.rows_flagged.tolist()

    def boundaries_of(keys: list[float]) -> list[int]:
        return scores.boundaries(edges_of_cuts(keys, order.precision, inclusive)).tolist()

    finite = [key for key in stated if np.isfinite(key)]
    published = PublishedCuts(dict(zip(finite, boundaries_of(finite), strict=True)), {})
    spacing = Spacing(above[-1], least, (above[boundary] for boundary in published.boundaries.values()))
    gaps: dict[int, tuple[float, float]] = dict(
        zip(scores.knots.tolist(), zip(*np.array(order.knots[:2]).tolist(), strict=True), strict=True)
    )

    def publish(boundary: int, round_key: float | None = None) -> bool:
        if not spacing.take(above[boundary]):
            return False
        key = shortest_decimal(*gaps[boundary], order.precision) if boundary in gaps else round_key
        if key is not None:
            published.keys[boundary], published.boundaries[key] = key, boundary
        return True

    tenths = scores.boundaries(order.tenths.last).tolist()
    for boundary in tenths if above[-1] >= ROOMY * least else ():
        publish(boundary)
    on_grid = boundaries_of(grid.tolist())
    crowded = _beside_many_rows(scores.rows_flagged[on_grid], above[-1], least)
    for key, boundary, is_crowded in zip(grid.tolist(), on_grid, crowded, strict=True):
        # Two cuts with the same counts show that no score lies between them, and so where the next one does.
        if publish(boundary, key) or (is_crowded and spacing.is_taken(above[boundary])):
            published.boundaries[key] = boundary
    for boundary in (*tenths, *gaps):
        publish(boundary)
    return published


def _beside_many_rows(places: IntArray, rows: int, least: int) -> list[bool]:
    """Whether the nearest rows on each side of a place are enough to hide among, up to the next place."""
    taken = np.unique([0, rows, *places])
    room = np.diff(taken, prepend=-least, append=rows + least)
    index = np.searchsorted(taken, places)
    return (np.minimum(room[index], room[index + 1]) >= least).tolist()
