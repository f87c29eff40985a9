"""Every declared metric. Import the registries from here, where they are complete."""

from dataclasses import replace

# A module registers its metrics as it is imported, and this is the order in which they are reported.
# isort: off
from reportgen.stats import counts, ranking, probability, classical, multiclass, multilabel, volume  # noqa: F401
from reportgen.stats.registry import BINARY, MULTICLASS, MULTILABEL, Metric, Registry, Wanted
# isort: on

__all__ = [
    "ALIASES",
    "BINARY",
    "MULTICLASS",
    "MULTILABEL",
    "PER_CLASS",
    "PER_LABEL",
    "Metric",
    "Registry",
    "Wanted",
]

PER_CLASS = Registry(
    (id, replace(BINARY[id], undefined_when=reason))
    for id, reason in {
        "sensitivity": "the class does not occur",
        "specificity": "no other class occurs",
        "precision": "the class is never predicted",
        "f1": "the class neither occurs nor is predicted",
        "roc_auc": "the class does not occur, or no other does",
        "average_precision": "the class does not occur",
        "answered_share": "the class does not occur",
    }.items()
)
"""What a multi-class report gives for each class against the rest."""

_OF_ALL_LABELS = [metric.id for metric in BINARY.of_kind("data")]
PER_LABEL = Registry((id, metric) for id, metric in BINARY.items() if id not in (*_OF_ALL_LABELS, "cost"))
"""What each of several labels gets: the figures of two classes."""
MULTILABEL.update((m.id, m) for m in BINARY.of_kind("data", "comparison"))

ALIASES = {
    "recall": "sensitivity",
    "ppv": "precision",
    "auc": "roc_auc",
    "selection_rate": "detection_prevalence",
}
