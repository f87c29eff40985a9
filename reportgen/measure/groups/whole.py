"""A dataset as one group: its figures, and how they stand against the reference and the baselines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.describe import dataset_info, published_info
from reportgen.measure.engine import measure, volume
from reportgen.measure.fields import Fields, joined
from reportgen.measure.figures import Figures, model_differences, rows_of
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import WHOLE
from reportgen.measure.sums.published_table import figures_of_table
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.context import DatasetInfo


class Whole(NamedTuple):
    info: DatasetInfo
    # By model.
    figures: dict[str, Figures]
    fields: Fields


def measure_whole(evaluator: Evaluator, name: str, rows: DatasetRows | None) -> Whole:
    """A dataset without rows is a published table."""
    plan = evaluator.plan
    if rows:
        measured = measure(evaluator, rows, WHOLE)
        info = dataset_info(measured)
        (figures, charts), labelled = evaluator.whole(measured), measured.labelled
    else:
        table = plan.spec.datasets[name].counts
        assert table
        info, charts, labelled = published_info(name, table, plan), {}, None
        figures = {model: figures_of_table(table, plan, model) for model in plan.spec.models}
    for own in figures.values():
        # Only the dataset as a whole knows of the rows that were dropped.
        own.volume = volume(*np.array([info.rows, info.pending, info.dropped], float))
    own_rows = list(rows_of(figures, plan.row_maker, dataset=name))
    contrasts = _contrasts(evaluator, info, figures, labelled) if info.rows else ()
    return Whole(info, figures, joined([{"datasets": [info], "rows": own_rows}, *contrasts, charts]))


def _contrasts(
    evaluator: Evaluator, info: DatasetInfo, figures: Mapping[str, Figures], labelled: GroupedCases | None
) -> Iterator[Fields]:
    reference, maker = evaluator.plan.reference, evaluator.plan.row_maker
    for model, own in figures.items():
        where = {"dataset": info.name, "model": model}
        if model != reference:
            is_duplicate = model in evaluator.duplicates.get(info.name, ())
            for part, found in model_differences(own, figures[reference], is_duplicate):
                yield {"rows": maker.rows(found, versus=reference, **part._asdict(), **where)}
        for baseline, threshold, found in evaluator.leads(own):
            yield {"leads": maker.rows(found, versus=baseline, threshold=threshold, **where)}
        yield {"worst_cases": maker.rows(own.worst_case, **where)}
    for baseline, found in evaluator.baselines(np.array(info.class_weights), labelled):
        yield {"baselines": maker.rows(found, dataset=info.name, model=baseline)}
    yield evaluator.at_other_prevalences(info.name, figures)
