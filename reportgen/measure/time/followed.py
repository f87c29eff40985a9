"""Which figures alarms and findings follow through time."""

from reportgen.results.rows import Key
from reportgen.spec.check_scope import EVERY
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.top_level import Spec
from reportgen.stats.tasks import Task

MOST_SLICES = 50
"""The largest are followed whether or not a check names them."""


def watched_keys(spec: Spec, task: Task) -> set[Key]:
    """The headline model's figures that tell whether it has got worse, at its cut or at none."""
    headline = spec.headline
    has_scores = bool(spec.models[str(headline.model)].score_columns)
    return {
        Key(metric, str(headline.dataset), str(headline.model), threshold)
        for metric in (*task.watched, task.separation(has_scores).id, "answered_share")
        for threshold in (None, headline.threshold)
    }


def checked_key(check: Check) -> Key:
    return Key(
        check.metric, str(check.dataset), str(check.model), check.threshold, class_name=check.class_name
    )


def is_among(key: Key, keys: set[Key]) -> bool:
    return key in keys or (key.class_name is not None and key._replace(class_name=EVERY) in keys)
