"""A mean over classes moves when a class merely stops occurring, which is no change in the model."""

from statistics import fmean

from reportgen.results import Results
from reportgen.results.groups import BASELINE
from reportgen.results.timeline import Track

METRIC = "balanced_accuracy"


def on_the_same_classes(results: Results, tracks: list[Track]) -> list[Track]:
    """The tracks as they are or, if some period lacks a class, balanced accuracy over each one's own classes.

    Stored runs keep no figures by class, so those that lack other classes than the first are left out. So are
    slices in which classes come and go.
    """
    if results.timeline is None or not any(track.baseline.metric == METRIC for track in tracks):
        return tracks
    rows, periods = results.period_rows(), results.timeline.periods
    # Such a mean has a note that says how many classes it covers.
    means = {p.key: row for p in periods if (row := rows.get((p.key, METRIC))) and row.value is not None}
    if tracks[0].baseline.slice:
        return _with_every_class(results, tracks)
    if not any(row.note for row in means.values()):
        return tracks
    changes: dict[str | None, list[float]] = {}
    for row in results.changes:
        is_wanted = (row.metric, row.versus, row.model) == ("sensitivity", BASELINE, results.headline.model)
        if is_wanted and row.value is not None:
            changes.setdefault(row.slice, []).append(row.value)
    track, usual = (
        next(each for each in tracks if each.baseline.metric == METRIC),
        next(iter(means.values())).note,
    )
    figures = list(track.figures)
    for place, period in enumerate(periods):
        value, lower, upper, cases = figures[place]
        if period.key in changes and value is not None and lower is not None and upper is not None:
            shift = (track.baseline.value or 0) + fmean(changes[period.key]) - value
            figures[place] = (value + shift, lower + shift, upper + shift, cases)
        elif not changes and period.key in means and means[period.key].note != usual:
            figures[place] = (None, None, None, 0)
    others = [each for each in tracks if each.baseline.metric == "answered_share"]
    return [track.model_copy(update={"figures": figures}), *others]


def _with_every_class(results: Results, tracks: list[Track]) -> list[Track]:
    """Of slices, those with so many cases of each class that a period will hardly lack one."""
    assert results.timeline
    enough = 10 * len(results.timeline.periods)
    full = {
        i.key for i in results.slices if i.dataset == results.headline.dataset and min(i.class_rows) >= enough
    }
    return [track for track in tracks if track.baseline.slice in full]
