"""Look-up in results, which templates know as `report`. Whatever a caller leaves out is the headline's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, TypedDict, Unpack

from reportgen.present import numbers
from reportgen.present.colours import model_colours
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding
from reportgen.results.context import CutInfo, ModelInfo, ThresholdInfo
from reportgen.results.curves import Curves, DecisionCurves, PrevalenceCurves
from reportgen.results.groups import Folds, SliceInfo
from reportgen.results.rows import Key, Row, by_key
from reportgen.stats.registry import Kind, Place
from reportgen.stats.tasks import TASKS

Side = Literal["above", "below", "unclear"]
# Labels that make no adjective: “1” cases, “True” cases.
CODE = re.compile(r"[\W\d]+|true|false|yes|no|[tfyn]|(label|class)[_ ]?\d+", re.IGNORECASE)
# The `=` that ends a column's name, unlike that of `age>=65`.
EQUALS = re.compile(r"(?<![<>!=])=(?!=)")
# Unlike the figures beside them, these also count rows that have no label yet.
OF_ALL_ROWS = ("detection_prevalence", "cleared_share")


class Where(TypedDict, total=False):
    dataset: str
    model: str
    threshold: str | None
    versus: str | None
    slice: str | None
    class_name: str | None


class Outcomes(NamedTuple):
    tp: float
    fp: float
    fn: float
    tn: float


class ResultsView:
    def __init__(self, results: Results, model: str | None = None, dataset: str | None = None) -> None:
        """Another `model` or `dataset` may stand where the headline's does."""
        self.results = results
        self.headline = results.headline
        self.task = TASKS[results.task]
        self.metrics = self.task.metrics
        self.is_binary = self.task.has_positive_class
        self.datasets = {dataset.name: dataset for dataset in results.datasets}
        self.dataset = self.datasets[dataset or self.headline.dataset]
        self.model = next(known for known in results.models if known.name == (model or self.headline.model))
        self.is_headline = self.headline.is_of(Row(self.dataset.name, self.model.name))
        self.cross_validated = {folds.dataset for folds in results.folds}
        self.has_several_models = len(results.models) > 1
        self.has_labels = self.dataset.rows > 0
        self.classes_present = sum(weight > 0 for weight in self.dataset.class_weights)
        self.has_coded_classes = self.is_binary and (
            results.classes == ["negative", "positive"] or bool(CODE.fullmatch(results.classes[1]))
        )
        self.concerns = [finding.id for finding in results.findings if finding.severity == "concern"]
        self.colours = model_colours(results)
        self.colour = self.colours[self.model.name]
        # The order in which models have a claim to a place, where not all fit.
        self.leading_models = list(self.colours)
        self._tables: dict[str, Mapping[Key, Row]] = {"metrics": results.by_key, "reported": results.reported}

    def find(self, table: str, metric: str, **where: Unpack[Where]) -> Row:
        """A row of any table of the results, such as `gaps`, or one without a value."""
        if table not in self._tables:
            self._tables[table] = by_key(getattr(self.results, table))
        rows = self._tables[table]
        key = Key(metric, self.dataset.name, self.model.name, self.headline.threshold)._replace(**where)
        # Threshold-free metrics, hard labels and published tables have no threshold.
        return rows.get(key) or rows.get(key._replace(threshold=None)) or Row(**key._asdict())

    def row(self, metric: str, **where: Unpack[Where]) -> Row:
        """With cross-validation, the mean over folds."""
        row = self.find("reported", metric, **where)
        if metric in OF_ALL_ROWS and row.value is not None:
            dataset = self.datasets[row.dataset]
            if dataset.rows and dataset.pending:
                return replace(row, note=row.note or "of all rows, with those that await a label")
        return row

    def rows(self, metrics: Iterable[str], **where: Unpack[Where]) -> list[Row]:
        return [self.row(metric, **where) for metric in metrics]

    def baseline(self, name: str, metric: str, slice: str | None = None) -> Row:
        return self.find("baselines", metric, model=name, slice=slice)

    def charlatan(self, metric: str) -> Row:
        """The charlatan gives no probabilities, so for those the prevalence stands in."""
        return self.baseline(
            "base_rate" if self.metrics[metric].kind == "probability" else "charlatan", metric
        )

    def counts(self, **where: Unpack[Where]) -> Outcomes | None:
        tp, fp, fn, tn = (self.find("metrics", cell, **where).value for cell in Outcomes._fields)
        return None if tp is None or fp is None or fn is None or tn is None else Outcomes(tp, fp, fn, tn)

    def parts(self, finding_id: str, answer: Answer | None = None) -> list[Finding]:
        """Those of a finding, if the results have it; with `answer`, only those that give it."""
        finding = self.results.finding(finding_id)
        return [part for part in (finding.parts if finding else ()) if answer in (None, part.answer)]

    def in_all(self, cost: Row) -> Row:
        """A cost per case, or a difference of two, as a total over the cases that got an answer."""
        models = [name for name in (cost.model, cost.versus) if name in self.colours]
        answered = {
            self.row("answered_share", dataset=cost.dataset, model=name).value or 1 for name in models
        }
        # Two models that answer different cases have no cases in common to add up over.
        if cost.value is None or len(answered) > 1:
            return Row(**cost.key._asdict())
        cases = sum(self.datasets[cost.dataset].class_weights) * max(answered, default=1)
        lower, upper = (None if limit is None else limit * cases for limit in (cost.lower, cost.upper))
        return replace(cost, value=cost.value * cases, lower=lower, upper=upper)

    def shown(self, place: Place, *kinds: Kind) -> list[str]:
        """The metrics that are declared for a table; with `kinds`, those of each kind in turn."""
        metrics = [metric for metric in self.metrics.shown_in(place) if metric.id in self.measured]
        if kinds:
            metrics = [metric for kind in kinds for metric in metrics if metric.kind == kind]
        return [metric.id for metric in metrics]

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [metric.id for metric in self.metrics.of_kind(*kinds) if metric.id in self.measured]

    def datasets_with(self, metrics: list[str]) -> list[str]:
        """Those on which the headline model has any of these figures."""
        found = ((name, self.rows(metrics, dataset=name)) for name in self.datasets)
        return [name for name, rows in found if any(row.value is not None for row in rows)]

    def threshold(self, name: str | None) -> ThresholdInfo:
        return next(threshold for threshold in self.results.thresholds if threshold.name == name)

    def cut(
        self, threshold: str | None, model: str | None = None, class_name: str | None = None
    ) -> CutInfo | None:
        """With several labels each has a cut of its own, and by default this is the first label's."""
        if class_name is None and self.task.has_several_labels:
            class_name = self.results.classes[0]
        return self._cuts.get((self.dataset.name, model or self.model.name, threshold, class_name))

    def slice_parts(self, key: str) -> list[tuple[str, str]]:
        """Each column of a slice's key, with its value. Either may hold an `=`."""
        if info := self._slices.get(key):
            return list((info.crossed or {info.column: info.value}).items())
        columns = {info.column for info in self.results.slices if key.startswith(f"{info.column}=")}
        if column := max(columns, key=len, default=None):
            return [(column, key[len(column) + 1 :])]
        pairs = [EQUALS.split(part, maxsplit=1) for part in key.split(" & ")]
        if all(len(pair) == 2 for pair in pairs):
            return [(column, value) for column, value in pairs]
        column, _, value = key.partition("=")
        return [(column, value)]

    def is_period(self, key: str) -> bool:
        column = self.results.timeline.column if self.results.timeline else None
        return key not in self._slices and key.rpartition("=")[0] in (column or "run", "")

    @cached_property
    def is_monitoring(self) -> bool:
        """Whether the report watches a model in use: it has earlier runs, or an alarm over time."""
        alarms = (check for check in self.results.checks if check.judge == "alarm")
        return len(self.results.history) > 1 or any(
            check.period or check.table == "changes" for check in alarms
        )

    @cached_property
    def omitted(self) -> set[str]:
        """The sections and parts to leave out. Nobody signs a nightly report."""
        return {*self.results.look.omit, *(["sign_off"] if self.is_monitoring else [])}

    @cached_property
    def measured(self) -> set[str]:
        """The metrics that these results have a row for. Looked up, as there can be millions of rows."""
        results = self.results
        places = [
            (dataset, model.name, threshold, versus, None, class_name)
            for dataset in self.datasets
            for model in results.models
            for threshold in {None, self.headline.threshold}
            for versus, class_name in ((None, None), (results.reference, None), (None, results.classes[0]))
        ]
        declared = {*self.metrics, *self.task.per_class}
        found = {id for id in declared if any(Key(id, *place) in results.by_key for place in places)}
        return found | {row.metric for table in (results.gaps, results.changes) for row in table}

    @cached_property
    def models(self) -> list[ModelInfo]:
        """The models on the headline dataset, the headline's first."""
        rows = self.results.by_key
        others = [
            model
            for model in self.results.models
            if model is not self.model and self.find("metrics", "accuracy", model=model.name).key in rows
        ]
        return [self.model, *others]

    @property
    def prevalence(self) -> float:
        """The positive class's share of the cases, by weight."""
        return self.dataset.class_weights[1] / sum(self.dataset.class_weights)

    @cached_property
    def curves(self) -> dict[str, Curves]:
        """Each scored model's curves on the headline dataset, in the order of `models`."""
        found = {
            curves.model: curves
            for curves in self.results.curves
            if curves.dataset == self.dataset.name and curves.class_name is None
        }
        return {model.name: found[model.name] for model in self.models if model.name in found}

    @property
    def sweeps(self) -> dict[str, Curves]:
        """Those of the curves that go over all thresholds, which takes rows of exactly two classes."""
        return {
            name: curves for name, curves in self.curves.items() if curves.sweep and self.classes_present == 2
        }

    @cached_property
    def decision_curves(self) -> DecisionCurves | None:
        found = (curves for curves in self.results.decisions if curves.dataset == self.dataset.name)
        return next((curves for curves in found if self.model.name in curves.models), None)

    @cached_property
    def prevalence_curves(self) -> PrevalenceCurves | None:
        for curves in self.results.prevalence_curves:
            if (curves.dataset, curves.model) == (self.dataset.name, self.model.name):
                is_defined = curves.sweep["balanced_accuracy"][curves.observed_position] is not None
                return curves if is_defined else None
        return None

    @cached_property
    def rivals(self) -> list[str]:
        """The models that are set against the reference, the headline's first."""
        names, reference = [model.name for model in self.models], self.results.reference
        return [name for name in names if name != reference] if reference in names and self.has_labels else []

    @cached_property
    def folds(self) -> Folds | None:
        return next((folds for folds in self.results.folds if folds.dataset == self.dataset.name), None)

    @cached_property
    def commonest(self) -> int:
        """The position of the class that the charlatan names."""
        return self.dataset.class_weights.index(max(self.dataset.class_weights))

    @cached_property
    def _cuts(self) -> dict[tuple[str, str, str | None, str | None], CutInfo]:
        return {(cut.dataset, cut.model, cut.threshold, cut.class_name): cut for cut in self.results.cuts}

    @cached_property
    def _slices(self) -> dict[str, SliceInfo]:
        return {info.key: info for info in self.results.slices}


def lowest_first(rows: Iterable[Row]) -> list[Row]:
    """Without those that are undefined."""
    return sorted((row for row in rows if row.value is not None), key=lambda row: row.value or 0)


def innermost(finding: Finding) -> list[Finding]:
    """The parts, at any depth, that have none of their own."""
    return [leaf for part in finding.parts for leaf in innermost(part)] or [finding]


def side(row: Row, mark: float | None) -> Side:
    """Where a row's whole interval lies."""
    if mark is not None and row.lower is not None and row.lower > mark:
        return "above"
    if mark is not None and row.upper is not None and row.upper < mark:
        return "below"
    return "unclear"


def direction(difference: Row) -> Literal["better", "worse", "higher", "lower", "unclear"]:
    """What one difference's interval shows, with no allowance for other looks."""
    place, better = side(difference, 0), numbers.declared(difference.metric).better
    if place == "unclear":
        return place
    moved: Literal["higher", "lower"] = "higher" if place == "above" else "lower"
    return moved if better is None else "better" if moved == better else "worse"
