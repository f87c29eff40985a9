"""What a task must provide for its rows to be measured."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from reportgen.measure.contrasts.baselines import Baselines
from reportgen.measure.contrasts.duplicates import duplicates_of
from reportgen.measure.contrasts.leads import Lead
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import Measured, Sums
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Figures
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import Grouping
from reportgen.measure.plan import Plan
from reportgen.results.groups import SliceInfo
from reportgen.results.rows import Row
from reportgen.stats.arrays import FloatArray
from reportgen.stats.metrics import Wanted


class Evaluator:
    def __init__(self, plan: Plan, datasets: Mapping[str, DatasetRows]) -> None:
        self.plan = plan
        # As keys, by dataset, model and threshold.
        self.cuts: dict[str, dict[str, dict[str, float]]] = {name: {} for name in datasets}
        # By dataset, the models that give the reference's scores or calls.
        self.duplicates = {name: duplicates_of(rows.everyone, plan) for name, rows in datasets.items()}

    def sums(
        self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str, metrics: Wanted
    ) -> Sums:
        """What a model's figures are made from. `everyone` has the pending rows too, if there are any."""
        raise NotImplementedError

    def class_sizes(self, grouped: GroupedCases) -> FloatArray:
        """(rows or weight, group, class)"""
        return np.array([grouped.class_rows, grouped.class_weights])

    def whole(self, measured: Measured) -> tuple[dict[str, Figures], Fields]:
        """Each model's figures on a dataset that is one group, and what its charts are drawn from."""
        raise NotImplementedError

    def baselines(self, class_weights: FloatArray, labelled: GroupedCases | None = None) -> Baselines:
        """The figures of the rules that ignore the case, from weights by (class) or (group, class).

        `labelled` are the rows behind those weights, unless the dataset is a published table.
        """
        raise NotImplementedError

    def leads(self, figures: Figures) -> Iterator[Lead]:
        """How far a model is ahead of those rules."""
        raise NotImplementedError

    def leads_in_groups(self, figures: Figures) -> Iterable[Lead]:
        """Those that are also given for each slice."""
        return ()

    def at_other_prevalences(self, dataset: str, figures: Mapping[str, Figures]) -> Fields:
        """Nothing, unless the task has a prevalence."""
        return {}

    def paired_tests(self, rows: DatasetRows, grouping: Grouping, infos: Sequence[SliceInfo]) -> list[Row]:
        """None, unless the task has a classical test of two models within a slice."""
        return []
