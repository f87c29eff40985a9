"""Stored runs as periods."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from reportgen.measure.curves.sweep import CELLS
from reportgen.measure.estimates import Estimate, RowMaker
from reportgen.measure.time.changes import Followed, cases_behind, estimate_of, series_of, stacked, tracks_of
from reportgen.measure.time.followed import MOST_SLICES
from reportgen.measure.time.score_drift import TENTHS, Shares, shift_rows
from reportgen.measure.time.timeline import (
    add_prevalence_effects,
    allowed_age,
    mark_baseline,
    stop_before_a_step_down,
)
from reportgen.results import Results
from reportgen.results.groups import BASELINE
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Row
from reportgen.results.runs import Run, ScoreDistribution
from reportgen.results.timeline import Period, Timeline, Track
from reportgen.spec.check_scope import followed_in_slices
from reportgen.spec.period_names import read_period
from reportgen.stats.arrays import FloatArray
from reportgen.stats.counts import Counts
from reportgen.stats.group_resampling import Together
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import Metric
from reportgen.stats.series import Series
from reportgen.stats.tasks import TASKS

LEAST_MAX_AGE = 8
"""Days, so that a weekly export may be a day late."""


def run_of(results: Results) -> Run:
    """What later runs need of this one."""
    headline, task = results.headline, TASKS[results.task]
    dataset = results.headline_dataset
    own = [row for row in results.reported.values() if headline.is_of(row) and row.metric != "data_age"]
    by_size = sorted((i for i in results.slices if i.dataset == dataset.name), key=lambda info: -info.rows)
    largest, followed = {info.key for info in by_size[:MOST_SLICES]}, followed_in_slices(task)
    slices: dict[str, dict[str, tuple[float, float, float]]] = {}
    for row in (row for row in own if row.slice in largest and row.metric in followed):
        if row.value is not None and row.lower is not None and row.upper is not None:
            slices.setdefault(row.metric, {})[str(row.slice)] = (row.value, row.lower, row.upper)
    metrics = [row for row in own if row.slice is None and task.metrics[row.metric].kind != "classical"]
    periods = results.timeline.periods if results.timeline and results.timeline.column else []
    return Run(
        created=results.created,
        as_of=results.as_of,
        verdict=results.verdict,
        headline=headline,
        rows=dataset.rows,
        pending=dataset.pending,
        metrics=metrics,
        checks={check.id: check.verdict for check in results.checks},
        alarms={check.id: check.rang_for for check in results.checks if check.rang_for},
        baseline_end=max((period.end for period in periods if period.in_baseline), default=None),
        slices=slices,
        scores=results.score_distribution or _distribution_in_curves(results),
        inputs=results.input_profile,
        data=_data_hashes([source.sha256 for source in dataset.sources], metrics),
    )


def _data_hashes(sources: Sequence[str | None], metrics: Sequence[Row]) -> list[str]:
    """The same rows may be exported again in other bytes, or measured again under another spec."""
    figures = [(row.metric, f"{row.value:.9g}") for row in metrics if row.value is not None]
    # Counts of whole cases can recur by chance, and a figure of the scores cannot.
    is_telling = any(metric.startswith("roc_auc") for metric, _ in figures) or not all(sources)
    parts = [part for part in (all(sources) and sources, is_telling and figures) if part]
    return [hashlib.sha256(repr(part).encode()).hexdigest()[:16] for part in parts]


def _distribution_in_curves(results: Results) -> ScoreDistribution | None:
    sweep = results.headline_sweep()
    if "cutoff" not in sweep:
        return None
    cuts, tp, fp = (np.array(sweep[name], float) for name in ("cutoff", "tp", "fp"))
    dataset = results.headline_dataset
    size = min(sum(dataset.effective_rows or [dataset.rows]), dataset.clusters or dataset.rows)
    is_known = np.isfinite(cuts)
    return ScoreDistribution.of(cuts[is_known], ((tp + fp) / (tp + fp)[-1])[is_known], size)


def add_runs(results: Results, metrics: Sequence[str], labels_after: float = 0) -> None:
    """Make a timeline of `results.history`, with the changes in these metrics."""
    settings, headline = results.settings, results.headline
    timeline = results.timeline = _timeline(results.history, labels_after)
    timeline.baseline_dataset = next((d.name for d in results.datasets if d.name == settings.baseline), None)
    first, last = (read_period(name or "") for name in (settings.baseline_from, settings.baseline))
    mark_baseline(timeline, first.start if first else None, last.end if last else None)

    runs, task = _Runs(results, timeline), TASKS[results.task]
    timeline.fresh_share = runs.series([task.metrics[id] for id in task.watched]).fresh_share()
    if not last and not timeline.baseline_dataset:
        separation = runs.series([task.separation(runs.model.has_scores)])
        stop_before_a_step_down(timeline, separation, None, settings.confidence)

    results.changes = []
    maker = RowMaker(settings.confidence, "from the runs' intervals")
    followed = [
        row for row in results.history[-1].metrics if row.metric in metrics and row.metric not in CELLS
    ]
    for threshold in dict.fromkeys(row.threshold for row in followed):
        likes = [row for row in followed if row.threshold == threshold]
        own = [runs.estimate(task.metrics[row.metric]) for row in likes]
        before = [runs.baseline(estimate, row) for estimate, row in zip(own, likes, strict=True)]
        where = {"dataset": headline.dataset, "model": headline.model, "threshold": threshold}
        figures = Followed.of(timeline, runs.series([estimate.metric for estimate in own]), stacked(before))
        timeline.baseline += maker.rows(before, [BASELINE], **where)
        results.changes.extend(figures.changes(own, before, **where))
        for index, row in enumerate(likes):
            timeline.tracks += [figures.track(index, row.key), *runs.slice_tracks(row)]
    results.changes += runs.shifts()
    add_prevalence_effects(timeline, results.period_rows())


def _timeline(history: Sequence[Run], labels_after: float) -> Timeline:
    """By date. The newest data is that of the last run stored, which may fill in the past."""
    periods, on_the_day, first_had = list[Period](), Counter[str](), dict[str, str]()
    today = date.fromisoformat(history[-1].date)
    for index in sorted(range(len(history)), key=lambda index: history[index].date):
        run = history[index]
        on_the_day[run.date] += 1
        earlier = [first_had[key] for key in run.data if key in first_had]
        first_had |= dict.fromkeys(run.data, min([*earlier, run.date]))
        is_thin = run.rows < run.pending or bool(
            periods and _adds_no_label(run, history[periods[-1].run or 0])
        )
        periods.append(
            Period(
                key=f"run={run.date}" + (f" ({on_the_day[run.date]})" if on_the_day[run.date] > 1 else ""),
                start=run.date,
                end=run.date,
                rows=run.rows + run.pending,
                labelled_share=run.rows / (run.rows + run.pending),
                state="thin" if is_thin else "judged",
                run=index,
                # Under another model or cut, the same file has other figures.
                is_repeat=bool(earlier) and any(_is_alike(run, history[p.run or 0]) for p in periods[::-1]),
                awaits_labels=is_thin and (today - date.fromisoformat(run.date)).days < labels_after,
                verdict=run.verdict,
            )
        )
    new_data = sorted({date.fromisoformat(day).toordinal() for day in first_had.values()})
    newest = min((first_had[key] for key in history[-1].data), default=history[-1].date)
    return Timeline(periods=periods, newest_day=newest, max_age=allowed_age(new_data, LEAST_MAX_AGE))


def _adds_no_label(run: Run, before: Run) -> bool:
    """Whether an export that grows has only gained rows without a label."""
    own, other = (
        [row.value for row in each.metrics if row.metric.startswith(("roc_auc", "balanced_accuracy"))]
        for each in (run, before)
    )
    return run.pending > before.pending and (run.rows, own) == (before.rows, other)


def _is_alike(run: Run, other: Run) -> bool:
    return run.data[-1:] == other.data[-1:] and run.headline == other.headline


class _Runs:
    """The runs' figures, by period."""

    def __init__(self, results: Results, timeline: Timeline) -> None:
        self._results, self._timeline, self._rows = results, timeline, results.period_rows()
        self._runs = [results.history[period.run or 0] for period in timeline.periods]
        self.model = next(model for model in results.models if model.name == results.headline.model)
        self._sizes = np.array([run.rows for run in self._runs], float)
        # (cell, period), undefined where one class is not the positive one.
        self._cells = np.array([self._interval(id).value for id in CELLS])

    def estimate(self, metric: Metric) -> Estimate:
        return estimate_of(metric, self._interval(metric.id))

    def series(self, metrics: Sequence[Metric]) -> Series:
        own = stacked([self.estimate(metric) for metric in metrics])
        cases = np.array([self._cases(metric) for metric in metrics])
        return series_of(self._timeline, own, cases, self._results.settings.confidence)

    def baseline(self, own: Estimate, like: Row) -> Estimate:
        """The baseline's runs as one: their counts added up, or else the mean of their own figures."""
        metric, settings = own.metric, self._results.settings
        if other := self._timeline.baseline_dataset:
            return estimate_of(
                metric, intervals_of([self._results.reported.get(like.key._replace(dataset=other))])
            )
        members = np.array([period.in_baseline and not period.is_repeat for period in self._timeline.periods])
        series = self.series([metric]).only(members)
        if metric.id == "rows":
            series = replace(series, cases=members[None] * 1.0)
        mean = series.whole().interval(series.z)[0]
        if metric.kind == "threshold" and metric.needs_labels and np.isfinite(self._cells[:, members]).all():
            costs = (settings.false_positive_cost or 0, settings.false_negative_cost or 0)
            tp, fp, fn, tn = Together(members=members).add_up(self._cells.T).T
            # The cells cannot give a figure that rests on more than they hold, such as each row's own cost.
            if metric.id not in ("cost", "net_benefit"):
                shift = metric.compute(Counts(tp, fp, fn, tn, *costs)) - mean.value
                mean = Interval(mean.value + shift, mean.lower + shift, mean.upper + shift)
        return estimate_of(metric, mean)

    def slice_tracks(self, like: Row) -> list[Track]:
        """Of the slices that the last run has."""
        results, timeline = self._results, self._timeline
        keys = [like.key._replace(slice=key) for key in results.history[-1].slices.get(like.metric, ())]
        if not keys:
            return []
        stored = [run.slices.get(like.metric, {}) for run in self._runs]
        ends = np.transpose([[each.get(str(key.slice), (np.nan,) * 3) for key in keys] for each in stored])
        cases = np.tile(self._sizes, (len(keys), 1))
        series = series_of(timeline, Interval(*ends), cases, results.settings.confidence)
        return tracks_of(timeline, series, keys, results.reported)

    def shifts(self) -> list[Row]:
        """Runs keep no rows, so each one's shares at the baseline's cuts are interpolated from its own."""
        results, timeline, headline = self._results, self._timeline, self._results.headline
        rows = []
        if timeline.baseline_dataset:
            # Only this run has been set against that dataset's rows.
            own = next(period.key for period in timeline.periods if period.run == len(results.history) - 1)
            wanted = ("psi", headline.dataset, headline.model, None, timeline.baseline_dataset)
            rows = [replace(row, versus=BASELINE, slice=own) for row in results.gaps if row.key[:5] == wanted]
        known = [
            (p, run.scores)
            for p, run in zip(timeline.periods, self._runs, strict=True)
            if run.scores and run.scores.cuts
        ]
        if len(known) < 2:
            return rows
        periods, scores = [period for period, _ in known], [each for _, each in known]
        members = [
            place for place, period in enumerate(periods) if period.in_baseline and not period.is_repeat
        ]
        sign = 1 if self.model.direction == "lower" else -1
        shares, baseline = _shares_among_tenths(scores, members or [0], sign)
        if members:
            timeline.baseline_tenths = baseline.shares[0].round(6).tolist()
            for period, tenths in zip(periods, shares.shares.round(6).tolist(), strict=True):
                period.tenths = tenths
        where = {"dataset": headline.dataset, "model": headline.model}
        return rows + shift_rows(
            periods, shares, baseline if members else None, results.settings.confidence, **where
        )

    def _interval(self, metric: str) -> Interval:
        return intervals_of([self._rows.get((period.key, metric)) for period in self._timeline.periods])

    def _cases(self, metric: Metric) -> FloatArray:
        if not metric.needs_labels:
            return np.array([period.rows for period in self._timeline.periods], float)
        tp, fp, fn, tn = self._cells
        by_class = np.column_stack([fp + tn, tp + fn])
        return cases_behind(
            metric, by_class if np.isfinite(by_class[self._sizes > 0]).all() else None, self._sizes
        )


def _shares_among_tenths(
    scores: Sequence[ScoreDistribution], members: list[int], sign: int
) -> tuple[Shares, Shares]:
    """Of each run, and of the `members` together. Scores times `sign` rise as the share flagged does."""
    sizes, last = np.array([each.size for each in scores]), scores[members[-1]]
    grid = np.multiply(last.cuts, sign)
    flagged = np.array([np.interp(grid, np.multiply(each.cuts, sign), each.shares) for each in scores])
    expected = np.average(flagged[members], axis=0, weights=sizes[members])
    tenths = np.abs(expected - TENTHS[:, None]).argmin(axis=1)
    edges = np.union1d(tenths, np.flatnonzero(np.isin(last.cuts, last.around_ties)))
    shares = np.diff(np.vstack([flagged, expected])[:, edges], prepend=0, append=1).clip(0)
    together = sizes[members].sum(keepdims=True)
    return Shares(shares[:-1], sizes, sizes), Shares(shares[-1:], together, together)
