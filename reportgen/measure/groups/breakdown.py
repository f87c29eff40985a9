"""The former way to measure groups, until its last callers use `engine.measure`."""

from typing import Any

from reportgen.measure.engine import Parts, measure
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.tasks.evaluator import Sums
from reportgen.stats.group_resampling import EACH

__all__ = ["Breakdown", "Parts", "Sums"]


class Breakdown:
    def __init__(self, rows: Any, grouping: Any, plan: Any) -> None:
        self.rows, self.grouping, self.plan = rows, grouping, plan
        self.everyone = GroupedCases.of(rows.everyone, plan, grouping.of_everyone, grouping.count)

    def sums(self, evaluator: Any, model: str) -> Any:
        return measure(evaluator, self.rows, self.grouping), model

    def measure(self, sums: Any, pool: Any = EACH, labelled_rows: Any = None) -> Any:
        return sums[0].figures(sums[1], pool)

    def add_rows(self, results: Any, evaluator: Any, keys: Any, labelled_rows: Any, contrast: Any) -> None:
        measured = measure(evaluator, self.rows, self.grouping, labelled_rows=labelled_rows)
        for model, rows, parts in measured.by_model(keys):
            results.rows += rows
            contrast(model, (measured, model), parts)
