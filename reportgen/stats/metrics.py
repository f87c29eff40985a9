"""Every declared metric. Import the registries from here, where they are complete."""

# A module registers its metrics as it is imported, and this is the order in which they are reported.
# isort: off
from reportgen.stats import counts, ranking, probability, classical, multiclass  # noqa: F401
from reportgen.stats.registry import BINARY, MULTICLASS, Metric, Registry
# isort: on

__all__ = ["ALIASES", "BINARY", "MULTICLASS", "PER_CLASS", "Metric", "Registry"]

PER_CLASS = Registry({id: BINARY[id] for id in ("sensitivity", "specificity", "precision", "f1", "roc_auc")})
"""What a multi-class report gives for each class against the rest."""

ALIASES = {"recall": "sensitivity", "ppv": "precision", "auc": "roc_auc"}
