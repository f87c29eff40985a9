"""The AUC that the headline model's scores promise in each slice."""

from collections.abc import Iterable

import numpy as np

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.features.outputs import Outputs
from reportgen.measure.groups.slices import Slices
from reportgen.results import Results
from reportgen.results.groups import SliceInfo
from reportgen.stats.arrays import ratio
from reportgen.stats.promise import promised_auc


def with_promises(results: Results, rows: DatasetRows, columns: Iterable[Slices]) -> list[SliceInfo]:
    """The results' slices, those of `rows` with their `promised_auc`.

    Scores are binned at the published cuts, and a bin's risk is its share of positives in the whole dataset.
    So the scores need be neither probabilities nor calibrated.
    """
    model = next(model for model in results.models if model.name == results.headline.model)
    cuts = np.array([cut for cut in results.headline_sweep().get("cutoff", []) if cut is not None])
    if not rows.labelled or not len(cuts):
        return results.slices
    sign = 1 if model.direction == "higher" else -1
    outputs, promises = Outputs(model.name, True, sign, 2, np.unique(sign * cuts)), {}
    for column in columns:
        tally = outputs.tally(rows.labelled, column.pooling.grouping)
        weights = tally.sum(axis=1)
        risks = np.nan_to_num(ratio(tally[:, 1].sum(axis=0), weights.sum(axis=0)))
        for key, promise in zip(column.keys, promised_auc(weights, risks).tolist(), strict=True):
            if np.isfinite(promise):
                promises[rows.name, key] = promise
    return [
        info.model_copy(update={"promised_auc": promises.get((info.dataset, info.key))})
        for info in results.slices
    ]
