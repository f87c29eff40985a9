"""The AUC that the headline model's scores promise in each slice."""

from collections.abc import Iterable

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.groups.grouping import GroupOf
from reportgen.measure.groups.slices import Slices
from reportgen.results import Results
from reportgen.results.groups import SliceInfo
from reportgen.stats.arrays import FloatArray, IntArray, ratio, tally
from reportgen.stats.binning import find_bins
from reportgen.stats.promise import promised_auc


def with_promises(results: Results, rows: DatasetRows, columns: Iterable[Slices]) -> list[SliceInfo]:
    """The results' slices, those of `rows` with their `promised_auc`.

    Scores are binned at the published cuts, and a bin's risk is its share of positives in the whole dataset.
    So the scores need be neither probabilities nor calibrated.
    """
    model = next(model for model in results.models if model.name == results.headline.model)
    cuts = np.unique([cut for cut in results.headline_sweep().get("cutoff", []) if cut is not None])
    if not rows.labelled or not len(cuts):
        return results.slices
    least_risk_first = slice(None, None, 1 if model.direction == "higher" else -1)
    promises = {}
    for column in columns:
        grouping = column.pooling.grouping
        by_class = rows.labelled.total(
            _tally, model=model.name, group_of=grouping.of_labelled, groups=grouping.count, cuts=cuts
        )[:, least_risk_first]
        weights = by_class.sum(axis=-1)
        risks = np.nan_to_num(ratio(by_class[..., 1].sum(axis=0), weights.sum(axis=0)))
        for key, promise in zip(column.keys, promised_auc(weights, risks).tolist(), strict=True):
            if np.isfinite(promise):
                promises[rows.name, key] = promise
    return [
        info.model_copy(update={"promised_auc": promises.get((info.dataset, info.key))})
        for info in results.slices
    ]


def _tally(
    chunk: Chunk, buckets: IntArray, model: str, group_of: GroupOf, groups: int, cuts: FloatArray
) -> FloatArray:
    """Weights by (group, bin of the scores, class)."""
    bins = 2 * find_bins(cuts, chunk.scores[model]) + chunk.label
    return tally(group_of(chunk), groups, bins, 2 * (len(cuts) + 1), chunk.weight).reshape(groups, -1, 2)
