"""Each dataset minus the training dataset, and minus any other that a check or `time` names."""

from collections.abc import Iterator, Mapping

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.estimates import make_rows
from reportgen.measure.figures import Figures, group_differences
from reportgen.measure.plan import Plan
from reportgen.measure.time.score_drift import Scale
from reportgen.results.rows import Row


def dataset_gaps(
    plan: Plan, datasets: Mapping[str, DatasetRows], figures: Mapping[str, Mapping[str, Figures]]
) -> Iterator[Row]:
    """`figures` are by dataset and model."""
    spec, maker = plan.spec, plan.row_maker
    training = [name for name, dataset in spec.datasets.items() if dataset.role == "train"][:1]
    named = [check.since for check in spec.checks] + [spec.time and spec.time.baseline]
    named_datasets = [name for name in named if isinstance(name, str) and name in spec.datasets]
    for other in dict.fromkeys([*training, *named_datasets]):
        whose = "(in the training data)" if other in training else "(in the dataset that it is set against)"
        later = [name for name in spec.datasets if name != other]
        for model, earlier in figures[other].items():
            before = {part: maker.with_limits(earlier.estimates(part)) for part in earlier.parts()}
            for name in later:
                own, where = figures[name][model], {"dataset": name, "model": model, "versus": other}
                for part in dict.fromkeys((*own.parts(), *before)):
                    others = before.get(part) or maker.with_limits(earlier.estimates(part))
                    found = group_differences(
                        maker.with_limits(own.estimates(part)), others, whose, paired=False
                    )
                    yield from maker.rows(found, **part._asdict(), **where)
            if other in datasets and model in plan.targets:
                scale = Scale.of(datasets[other].everyone, plan, model)
                expected = scale.shares_of_all(datasets[other].everyone)
                for name in filter(datasets.__contains__, later):
                    moved = scale.shares_of_all(datasets[name].everyone).against(expected, plan.confidence)
                    yield from make_rows([moved], dataset=name, model=model, versus=other)
