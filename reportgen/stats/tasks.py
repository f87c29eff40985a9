"""What differs between the tasks. Other code asks a `Task` what it has, and never which one it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.stats.metrics import BINARY, MULTICLASS, MULTILABEL, PER_CLASS, PER_LABEL, Metric, Registry


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    metrics: Registry
    # Of each class against the rest.
    per_class: Registry
    # How well scores tell the classes apart.
    ranking: str
    # The metrics that do not move with the classes' shares, so that a fall in one is the model's own.
    watched: tuple[str, ...]
    # Whether one class is the positive one, so that there are a prevalence, four cells, costs and a slope.
    has_positive_class: bool
    # Whether scores become calls at thresholds, and not by which is highest.
    has_cuts: bool
    # The ids of the findings that make no sense for it.
    unasked: tuple[str, ...]

    @property
    def has_class_rows(self) -> bool:
        """Whether each class gets figures of its own."""
        return bool(self.per_class)

    @property
    def has_several_labels(self) -> bool:
        """Whether a case may have any number of the classes, each of which is a two-class problem."""
        return self.has_cuts and self.has_class_rows

    def separation(self, has_scores: bool) -> Metric:
        """What tells how well a model separates the classes, whatever their shares."""
        return self.metrics[self.watched[0] if has_scores else "balanced_accuracy"]

    def metric(self, id: str, class_name: str | None = None) -> Metric:
        return self.per_class[id] if class_name is not None and id in self.per_class else self.metrics[id]

    def error_rates(self, classes: Sequence[str]) -> list[tuple[str, str | None]]:
        """For each class in turn, the metric and the row's class that tell how often its cases are missed."""
        if self.has_positive_class:
            return [("fpr", None), ("fnr", None)]
        return [("sensitivity", name) for name in classes]


TWO_CLASSES = Task(
    name="binary",
    metrics=BINARY,
    per_class=Registry(),
    ranking="roc_auc",
    watched=("roc_auc", "sensitivity", "specificity"),
    has_positive_class=True,
    has_cuts=True,
    unasked=("weak_class",),
)
MANY_CLASSES = Task(
    name="multiclass",
    metrics=MULTICLASS,
    per_class=PER_CLASS,
    ranking="roc_auc_macro",
    watched=("roc_auc_hand_till", "balanced_accuracy"),
    has_positive_class=False,
    has_cuts=False,
    unasked=("few_cases", "misjudged_slice"),
)
SEVERAL_LABELS = Task(
    name="multilabel",
    metrics=MULTILABEL,
    per_class=PER_LABEL,
    ranking="roc_auc_macro",
    watched=("roc_auc_macro", "balanced_accuracy"),
    has_positive_class=False,
    has_cuts=True,
    unasked=(
        "few_cases",
        "misjudged_slice",
        "uneven_abstentions",
        "pays_costs",
        "meets_target",
        "miscalibrated",
    ),
)
TASKS = {task.name: task for task in (TWO_CLASSES, MANY_CLASSES, SEVERAL_LABELS)}
