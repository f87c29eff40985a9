"""Models whose scores agree to rounding, as a model and its own copy do. They differ by nothing."""

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.estimates import Estimate
from reportgen.measure.plan import Plan
from reportgen.stats.arrays import IntArray, cache_sized

# What single precision, six significant digits or six decimals can do to a score.
RELATIVE_ROUNDING = 1e-5
ABSOLUTE_ROUNDING = 1e-6
SAME_AUC = 1e-3
"""Scores can be so small or so close together that rounding reorders them. Then the AUC moves by more."""
# The most that each can move by rounding alone.
_TELLING = {"roc_auc": SAME_AUC, "roc_auc_macro": SAME_AUC} | dict.fromkeys(
    ("sensitivity", "specificity", "precision", "accuracy"), 1e-12
)


def duplicates_of(cases: Cases, plan: Plan) -> set[str]:
    """The models that give every row the reference's scores or, without scores, its calls."""
    directions = {model: target.sign for model, target in plan.targets.items()}
    rivals = [
        model
        for model in plan.spec.models
        if model != plan.reference and directions.get(model) == directions.get(plan.reference)
    ]
    if not rivals:
        return set()
    differing = cases.total(_differ, models=rivals, reference=plan.reference)
    return {model for model, chunks in zip(rivals, differing, strict=True) if not chunks}


def _differ(chunk: Chunk, _: IntArray, models: list[str], reference: str) -> IntArray:
    # Most models differ within the first block.
    blocks = cache_sized(len(chunk), 4096)
    return np.array([any(not _agree(chunk, m, reference, rows) for rows in blocks) for m in models], int)


def _agree(chunk: Chunk, model: str, reference: str, rows: slice) -> bool:
    if model not in chunk.scores:
        return np.array_equal(chunk.predictions[model][rows], chunk.predictions[reference][rows])
    own, other = chunk.scores[model][..., rows], chunk.scores[reference][..., rows]
    with np.errstate(over="ignore"):
        return np.allclose(own, other, RELATIVE_ROUNDING, ABSOLUTE_ROUNDING)


def without_rounding(differences: list[Estimate]) -> list[Estimate]:
    """A duplicate's differences from the reference, with rounding taken for nothing.

    They stand wherever rounding has reordered the rows, or the two flag different rows.
    """
    is_real = np.False_
    for difference in differences:
        if (least := _TELLING.get(difference.metric.id)) is not None:
            is_real = is_real | (np.abs(difference.value) > least)

    def settled(difference: Estimate) -> Estimate:
        stands = is_real | np.isnan(difference.value)
        replicates = difference.replicates
        return difference._replace(
            value=np.where(stands, difference.value, 0.0)[()],
            replicates=None if replicates is None else np.where(stands[..., None], replicates, 0.0),
        )

    return list(map(settled, differences))
