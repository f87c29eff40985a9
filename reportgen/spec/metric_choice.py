"""Metrics as a spec names them: in the headline, in margins and in checks."""

from collections.abc import Iterator

from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault, unknown
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import choices, fold, listed, quoted
from reportgen.stats.metrics import ALIASES, Metric
from reportgen.stats.tasks import MANY_CLASSES, SEVERAL_LABELS, TASKS, TWO_CLASSES, Task

_ROLES = ("test", "validation", "train")
_NEED_SCORES = ("cutoff", "roc_auc_delong", "psi")
_EXAMPLES = {
    "costs": "`costs: {false_positive: 1, false_negative: 10}`, with your own figures",
    "max_fpr": "`max_fpr: 0.1`, with your own rate",
    "top_k": "`top_k: 3`, with your own number",
}


def task_of(spec: Spec) -> Task:
    if spec.multi_label:
        return SEVERAL_LABELS
    return MANY_CLASSES if spec.is_multiclass else TWO_CLASSES


def metric_id(name: str) -> str:
    key = fold(name).replace(" ", "_")
    return ALIASES.get(key, key)


def has_scores(spec: Spec, model: str, dataset: str) -> bool:
    return bool(spec.models[model].score_columns) and spec.datasets[dataset].counts is None


def settle_headline(spec: Spec) -> Iterator[SpecFault]:
    headline = spec.headline
    thresholds = [threshold.name for threshold in spec.thresholds]
    strangers = [
        *unknown(("headline", "model"), "model", headline.model, spec.models),
        *unknown(("headline", "dataset"), "dataset", headline.dataset, spec.datasets),
        *unknown(("headline", "threshold"), "threshold", headline.threshold, thresholds),
    ]
    yield from strangers
    if headline.model not in spec.models:
        headline.model = list(spec.models)[-1]
    if headline.dataset not in spec.datasets:
        baseline = spec.time and spec.time.baseline
        headline.dataset = min(
            spec.datasets, key=lambda name: (name == baseline, _ROLES.index(spec.datasets[name].role))
        )
    if headline.threshold not in thresholds:
        headline.threshold = next(iter(thresholds), None)
    yield from _check_headline_rows(spec, headline.dataset)
    if headline.metric is None:
        ranking = task_of(spec).ranking
        headline.metric = (
            ranking if has_scores(spec, headline.model, headline.dataset) else "balanced_accuracy"
        )
        return
    here = ("headline", "metric")
    metric = find_metric(spec, here, headline.metric, per_class=False)
    if isinstance(metric, SpecFault):
        yield metric
        return
    headline.metric = metric.id
    if metric.kind in ("count", "classical", "data", "comparison"):
        yield SpecFault(here, f"{metric.id} cannot be the headline", "Choose a rate or a score, such as mcc.")
    elif not strangers:
        yield from check_available(spec, here, metric, headline.model, headline.dataset)


def _check_headline_rows(spec: Spec, dataset: str) -> Iterator[SpecFault]:
    if not spec.time:
        return
    if spec.time.column and spec.datasets[dataset].counts:
        message = f"`time` follows the headline's dataset, and {quoted(dataset)} is a published table"
        yield SpecFault(
            ("time", "column"), message, "Delete `time`, or choose another `headline: {dataset: ...}`."
        )
    if spec.time.baseline == dataset:
        message = f"{quoted(dataset)} is the headline's dataset, so it cannot be its own baseline"
        yield SpecFault(("time", "baseline"), message, "Name another dataset, or a period.", (("datasets",),))


def settle_margins(spec: Spec) -> Iterator[SpecFault]:
    """Key the margins by their metrics' ids."""
    margins: dict[str, float] = {}
    for name, margin in spec.margins.items():
        here = ("margins", name)
        key, task = metric_id(name), task_of(spec)
        metric = find_metric(spec, here, name, per_class=key in task.per_class and key not in task.metrics)
        if isinstance(metric, SpecFault):
            yield metric
        elif metric.id in margins:
            yield SpecFault(here, f"{metric.id} has a margin already", "Keep one.")
        else:
            margins[metric.id] = margin
    spec.margins = margins


def find_metric(spec: Spec, here: Location, name: str, per_class: bool) -> Metric | SpecFault:
    task = task_of(spec)
    registry = task.per_class if per_class and task.has_class_rows else task.metrics
    key = metric_id(name)
    if key in registry:
        return registry[key]
    cause = (("positive_class",),)
    if key in task.per_class:
        mend = f"Name one with `class:` in a check, or choose from {listed(task.metrics)}."
        return SpecFault(here, f"with several classes, {key} belongs to one class", mend, cause)
    if any(key in other.metrics for other in TASKS.values()):
        scope = "two classes" if task.has_positive_class else "one class" if per_class else "several classes"
        message = f"{key} is not reported for {scope}"
        return SpecFault(here, message, f"Choose from {listed(registry, 40)}.", cause)
    return SpecFault(here, f"unknown metric {quoted(name)}", choices(name, [*registry, *ALIASES]))


def check_available(
    spec: Spec, here: Location, metric: Metric, model: str, dataset: str
) -> Iterator[SpecFault]:
    declared, cause = spec.models[model], (("models", model),)
    needs_scores = metric.kind == "ranking" or needs_probabilities(metric) or metric.id in _NEED_SCORES
    if needs_scores and not has_scores(spec, model, dataset):
        message = f"{metric.id} needs scores, and model {quoted(model)} has none on {quoted(dataset)}"
        yield SpecFault(here, message, "Choose a metric of its calls, such as balanced_accuracy.", cause)
    elif needs_probabilities(metric) and (declared.direction == "lower" or declared.probability is False):
        yield not_a_probability(here, metric.id, model)
    if (key := metric.needs) and not getattr(spec, key):
        mend = f"Add {_EXAMPLES.get(key, key)}."
        yield SpecFault(here, f"the metric {metric.id} needs `{key}`", mend, ((key,),))


def needs_probabilities(metric: Metric) -> bool:
    return metric.kind == "probability" or metric.id == "net_benefit"


def not_a_probability(here: Location, metric: str, model: str) -> SpecFault:
    message = f"{metric} needs probabilities, and the scores of model {quoted(model)} are not"
    return SpecFault(here, message, "Choose another metric, or give the model's probabilities.")
