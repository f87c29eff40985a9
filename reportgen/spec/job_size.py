"""The one limit on a whole job: keys that are each within their own limit multiply."""

from collections.abc import Iterator, Mapping

from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.report import Bootstrap
from reportgen.spec.keys.top_level import Spec

# Round numbers, so that the limit can be worked out by hand and does not move when a metric is added.
_PER_MODEL = 15
_PER_THRESHOLD = 30
_PER_CLASS = 6
# The replicates of all a grouping's classes are in memory at once.
_PER_CLASS_OF_A_GROUP = 150


def check_job_size(
    spec: Spec, groups: Mapping[str, int] | None = None, classes: int = 0
) -> Iterator[SpecFault]:
    """`groups` counts the slices, periods and folds of all datasets, by the key that gives them.

    Before the data is read they are unknown, and the count is the least that the job could come to.
    """
    groups = {"datasets": len(spec.datasets), **(groups or {})}
    classes = classes or len(set(spec.named_classes))
    if spec.is_multiclass:
        factors = {"classes": classes}
        per_dataset, per_group = (
            len(spec.models) * (_PER_MODEL + each * classes) for each in (_PER_CLASS, _PER_CLASS_OF_A_GROUP)
        )
    else:
        factors = {"thresholds": len(spec.thresholds)}
        cuts = sum(len(spec.thresholds) if model.score_columns else 1 for model in spec.models.values())
        per_dataset = per_group = len(spec.models) * _PER_MODEL + _PER_THRESHOLD * cuts
        if spec.multi_label:
            factors["classes"] = classes
            per_dataset = per_group = per_group * (classes + 1)
    effort = max(spec.bootstrap.resamples / Bootstrap().resamples, 1)
    figures = round(
        effort
        * sum(count * (per_dataset if key == "datasets" else per_group) for key, count in groups.items())
    )
    if figures <= limits.FIGURES:
        return
    factors |= (
        groups
        | {"models": len(spec.models)}
        | ({"resamples": spec.bootstrap.resamples} if effort > 1 else {})
    )
    largest = sorted((name for name in factors if factors[name] > 1), key=lambda name: -factors[name])
    counted = ", ".join(f"{factors[name]:,} {name}" for name in largest)
    message = f"the job comes to {figures:,} figures, more than the limit of {limits.FIGURES:,}: {counted}"
    lower = " or ".join(name for name in largest if name not in ("classes", "folds")) or "models"
    mend = f"It is {figures / limits.FIGURES:,.1f} times too large. Ask for fewer {lower}, or split the spec."
    key = {"periods": "time", "folds": "cross_validation", "resamples": "bootstrap"}.get(
        largest[0], largest[0]
    )
    yield SpecFault((key,), message, mend)
