"""Stored runs as periods."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.judge.findings.judging import interval_of
from reportgen.measure.estimates import Estimate, RowMaker, make_rows
from reportgen.measure.measure import Keys
from reportgen.measure.sweep import CELLS
from reportgen.measure.time.score_drift import Spread
from reportgen.measure.time.timeline import (
    add_prevalence_effects,
    after_baseline,
    change_rows,
    in_baseline,
    settle,
)
from reportgen.results import Results
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.rows import Row
from reportgen.results.runs import Run, ScoreDistribution
from reportgen.results.timeline import Period, Timeline
from reportgen.stats.arrays import BoolArray, FloatArray
from reportgen.stats.counts import Counts
from reportgen.stats.group_resampling import Together
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import Metric
from reportgen.stats.tasks import TASKS

MOST_SLICES = 50
"""Of a run, the largest slices are kept, to tell where a fall is."""


def run_of(results: Results) -> Run:
    headline, task = results.headline, TASKS[results.task]
    dataset = results.headline_dataset
    own = [row for row in results.reported.values() if headline.is_of(row)]
    by_size = sorted((i for i in results.slices if i.dataset == dataset.name), key=lambda info: -info.rows)
    largest = {info.key for info in by_size[:MOST_SLICES]}
    slices: dict[str, dict[str, tuple[float, float, float]]] = {}
    for row in own:
        if (
            row.slice in largest
            and row.metric in task.watched
            and None not in (row.value, row.lower, row.upper)
        ):
            slices.setdefault(row.metric, {})[row.slice] = (row.value, row.lower, row.upper)  # type: ignore[assignment]
    return Run(
        created=results.created,
        as_of=results.as_of,
        verdict=results.verdict,
        headline=headline,
        rows=dataset.rows,
        pending=dataset.pending,
        metrics=[row for row in own if row.slice is None and task.metrics[row.metric].kind != "classical"],
        checks={check.id: check.verdict for check in results.checks},
        slices=slices,
        scores=results.score_distribution or _distribution_in_curves(results),
    )


def _distribution_in_curves(results: Results) -> ScoreDistribution | None:
    sweep = results.headline_sweep()
    if "cutoff" not in sweep:
        return None
    cuts, tp, fp = (np.array(sweep[name], float) for name in ("cutoff", "tp", "fp"))
    dataset = results.headline_dataset
    size = min(sum(dataset.effective_rows or [dataset.rows]), dataset.clusters or dataset.rows)
    is_known = np.isfinite(cuts)
    return ScoreDistribution.of(cuts[is_known], ((tp + fp) / (tp + fp)[-1])[is_known], size)


def add_runs(results: Results, baseline: str | None, metrics: Sequence[str]) -> None:
    """Make a timeline of `results.history`, with the changes in these metrics."""
    periods = _periods(results.history)
    timeline = results.timeline = Timeline(periods=periods)
    settle(timeline, baseline, [dataset.name for dataset in results.datasets])
    keys: Keys = [period.key for period in periods]
    runs, rows = [results.history[period.run or 0] for period in periods], results.period_rows()
    members, headline, registry = in_baseline(timeline, keys), results.headline, TASKS[results.task].metrics
    maker, now = RowMaker(results.settings.confidence, "from the runs' intervals"), results.history[-1]

    def estimate(metric: Metric) -> Estimate:
        return _estimate(metric, interval_of([rows.get((period.key, metric.id)) for period in periods]))

    cells = np.array([estimate(registry[id]).value for id in CELLS if id in registry])
    sizes = np.array([run.rows for run in runs], float)
    results.changes = []
    for template in (row for row in now.metrics if row.metric in metrics and row.metric not in CELLS):
        own = estimate(registry[template.metric])
        if timeline.baseline_dataset:
            key = template.key._replace(dataset=timeline.baseline_dataset)
            before = _estimate(own.metric, interval_of([results.reported.get(key)]))
        else:
            before = _pooled(own, cells, sizes, members, results)
        where = {"dataset": headline.dataset, "model": headline.model, "threshold": template.threshold}
        timeline.baseline += maker.rows([before], [BASELINE], **where)
        results.changes.extend(change_rows(timeline, keys, [own], [before], maker, paired=False, **where))
    _add_drift(results, runs, keys, members)
    add_prevalence_effects(results)


def _periods(history: Sequence[Run]) -> list[Period]:
    """By date. A run that was given its date restates any earlier one of that date."""
    restating = {run.date: index for index, run in enumerate(history) if run.as_of}
    standing = [index for index, run in enumerate(history) if index >= restating.get(run.date, 0)]
    periods, seen = [], Counter[str]()
    for index in sorted(standing, key=lambda index: history[index].date):
        run = history[index]
        seen[run.date] += 1
        periods.append(
            Period(
                key=f"run={run.date}" + f" ({seen[run.date]})" * (seen[run.date] > 1),
                start=run.date,
                end=run.date,
                rows=run.rows + run.pending,
                labelled_share=run.rows / (run.rows + run.pending),
                run=index,
                verdict=run.verdict,
            )
        )
    return periods


def _estimate(metric: Metric, interval: Interval) -> Estimate:
    return Estimate(
        metric, interval.value, limits=(interval.lower, interval.upper) if metric.has_interval else None
    )


def _pooled(
    own: Estimate, cells: FloatArray, rows: FloatArray, members: BoolArray, results: Results
) -> Estimate:
    """The baseline's runs as one: their counts added up, or else the mean of their own figures."""
    add_up, metric = Together(members=members).add_up, own.metric
    has_counts = len(cells) > 0 and np.isfinite(cells[:, members]).all()
    weights = np.nan_to_num(cells[0] + cells[2] if has_counts and metric.kind == "ranking" else rows)
    if has_counts and metric.kind == "probability":
        weights = np.nan_to_num(cells.sum(axis=0))
    if not metric.has_interval:
        weights = np.ones_like(rows) if metric.id == "rows" else weights
        return _estimate(metric, Interval(own.value, own.value, own.value).mean(weights, add_up))
    mean = own.interval.mean(weights, add_up)
    if has_counts and metric.kind == "threshold" and metric.needs_labels:
        costs = (results.settings.false_positive_cost or 0, results.settings.false_negative_cost or 0)
        tp, fp, fn, tn = add_up(cells.T).T
        shift = metric.compute(Counts(tp, fp, fn, tn, *costs)) - mean.value
        mean = Interval(mean.value + shift, mean.lower + shift, mean.upper + shift)
    return _estimate(metric, mean)


def _add_drift(results: Results, runs: Sequence[Run], keys: Keys, members: BoolArray) -> None:
    """Runs keep no rows, so each one's shares at the baseline's cuts are interpolated from its own."""
    timeline, headline = results.timeline, results.headline
    assert timeline
    where = {"dataset": headline.dataset, "model": headline.model}
    if timeline.baseline_dataset:
        # Only this run has been set against that dataset's rows.
        own = next(period.key for period in timeline.periods if period.run == len(results.history) - 1)
        wanted = ("psi", headline.dataset, headline.model, None, timeline.baseline_dataset)
        results.changes += [
            replace(row, versus=BASELINE, slice=own) for row in results.gaps if row.key[:5] == wanted
        ]
    known = [(index, run.scores) for index, run in enumerate(runs) if run.scores and run.scores.cuts]
    base = [place for place, (index, _) in enumerate(known) if members[index]] or list(range(len(known)))[:1]
    if len(known) < 2:
        return
    is_lower = next(model.direction for model in results.models if model.name == headline.model) == "lower"
    # As keys, which rise as the share flagged does.
    curves = [(np.multiply(scores.cuts, 1 if is_lower else -1), scores.shares) for _, scores in known]
    sizes = np.array([scores.size for _, scores in known])
    grid = curves[base[-1]][0]
    flagged = np.array([np.interp(grid, *curve) for curve in curves])
    expected = np.average(flagged[base], axis=0, weights=sizes[base])
    edges = np.unique(np.abs(expected - np.arange(1, 10)[:, None] / 10).argmin(axis=1))
    shares = np.diff(np.vstack([flagged, expected])[:, edges], prepend=0, append=1).clip(0)
    sizes = np.append(sizes, sizes[base].sum())

    def rows(later: list[int], earlier: list[int], keys: Keys, versus: str) -> list[Row]:
        own, before = (Spread(shares[side], sizes[side], sizes[side]) for side in (later, earlier))
        figures = own.against(before, results.settings.confidence)
        return make_rows([figures], [keys[known[place][0]] for place in later], versus=versus, **where)

    places = list(range(len(known)))
    results.changes += rows(places[1:], places[:-1], keys, PREVIOUS)
    if members[known[base[0]][0]]:
        results.changes += rows(places, [len(known)], after_baseline(timeline, keys), BASELINE)
        timeline.baseline_tenths = shares[-1].round(6).tolist()
        for place, (index, _) in enumerate(known):
            timeline.periods[index].tenths = shares[place].round(6).tolist()


def slice_changes(results: Results, metrics: Sequence[str], since: str) -> list[Row]:
    """Each slice in the runs from that one on, minus the same slice in the baseline's."""
    assert results.timeline
    periods, found = results.timeline.periods, []
    runs = [results.history[period.run or 0] for period in periods]
    is_later = np.arange(len(periods)) >= [period.key for period in periods].index(since)
    eras = (is_later & [p.state == "judged" for p in periods], np.array([p.in_baseline for p in periods]))
    for template in (row for row in results.history[-1].metrics if row.metric in metrics):
        stored = [run.slices.get(template.metric, {}) for run in runs]
        if keys := list(dict.fromkeys(key for each in stored for key in each)):
            # (run, slice)
            own = Interval(
                *np.transpose([[each.get(key, (np.nan,) * 3) for key in keys] for each in stored], (2, 0, 1))
            )
            weights = np.array([[run.rows] for run in runs], float)
            after, before = (own.mean(weights, Together(members=era).add_up)[0] for era in eras)
            change = _estimate(TASKS[results.task].metrics[template.metric], after - before)
            where = {"dataset": template.dataset, "model": template.model, "threshold": template.threshold}
            found += RowMaker(0, "from the runs' intervals").rows([change], keys, versus=BASELINE, **where)
    return found
