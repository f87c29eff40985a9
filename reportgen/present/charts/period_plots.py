"""The figures over time. Periods and stored runs are drawn alike, on an axis of dates."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from reportgen.present import numbers
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.plot import Columns, KeyEntry, Plot, Trace, guide
from reportgen.present.charts.sketch import Frame
from reportgen.present.colours import GREY, INK, PALETTE, RED, VERDICT_COLOURS, tint
from reportgen.present.grammar import heading
from reportgen.results.checks import CheckResult
from reportgen.results.groups import BASELINE
from reportgen.results.rows import Row
from reportgen.results.timeline import Period

DAY = timedelta(days=1)
SMALL_MULTIPLE = Frame(height=170, top=32)
# With more periods than this, dots would run together.
MOST_DOTS = 40
MOST_TIPS = 100
TOO_THIN = "too few labels to judge"
# A mark stands for all of a period's checks, and not only for those of the chart's own line.
VERDICT_WORDS = {
    "pass": "all checks pass",
    "inconclusive": "some check is inconclusive",
    "fail": "some check fails",
}
# So that a verdict can be read without colour: Vega's shape, the key's symbol, and its area.
VERDICT_MARKS = {
    "pass": ("circle", "●", 22),
    "inconclusive": ("diamond", "◆", 44),
    "fail": ("triangle-down", "▼", 44),
}


class Limit(NamedTuple):
    """A check's bound, as a level on a chart."""

    name: str
    value: float
    is_least: bool


class Moment(NamedTuple):
    # ISO 8601, in UTC.
    time: str
    row: Row
    period: Period
    is_judged: bool
    verdict: str | None = None


def periods(focus: Focus) -> Plot | None:
    """One metric by period, with the baseline's band, the checks' bounds and each period's verdict.

    With a column, it is of the slice that fell.
    """
    if focus.column:
        return _of_the_fallen_slice(focus)
    metric, moments = focus.metric, _moments(focus, focus.metric.id)
    if sum(moment.row.value is not None for moment in moments) < 2:
        return None
    colour = GREY if metric.of_labels else focus.colour
    baseline = focus.trend.row(BASELINE, metric.id)
    checks = [check for check in focus.trend.checks if focus.headline.is_of(replace(check.row, versus=None))]
    own_checks = [check for check in checks if check.row.metric == metric.id]
    limits = _limits(own_checks, baseline)
    moments = [moment._replace(verdict=_verdict(moment, limits)) for moment in moments]
    traces = [*_series(moments, metric.label, colour), *_levels(limits, baseline, moments)]
    plot = _plot(traces, heading(metric.id), metric.display, moments)
    plot.frame = SMALL_MULTIPLE
    # Above a metric that no check judges, a failure would seem to be that metric's.
    has_verdicts = bool(own_checks) if checks else metric.id == focus.task.watched[0]
    for verdict, (_, symbol, _) in VERDICT_MARKS.items():
        if has_verdicts and any(moment.verdict == verdict for moment in moments):
            traces.insert(0, _verdicts(moments, verdict))
            plot.key.append(KeyEntry(VERDICT_WORDS[verdict], VERDICT_COLOURS[verdict], symbol))
    if any(not moment.is_judged and moment.row.value is not None for moment in moments):
        plot.key.append(KeyEntry(TOO_THIN, colour, "○"))
    return plot


def _of_the_fallen_slice(focus: Focus) -> Plot | None:
    """The slice that fell, beside all the rows."""
    if not focus.trend.timeline.tracks:
        return None
    track = focus.trend.timeline.tracks[0]
    like, metric = track.baseline, focus.task.metric(track.baseline.metric, track.baseline.class_name)
    moments = _moments(focus, metric.id) if metric.id in focus.metrics else []
    own = [
        moment._replace(row=replace(like, value=value, lower=lower, upper=upper))
        for moment, (value, lower, upper, _) in zip(moments, track.figures, strict=False)
    ]
    if sum(moment.row.value is not None for moment in own) < 2:
        return None
    checks = [c for c in focus.results.checks if c.within == like.slice and c.row.metric == like.metric]
    name = focus.slice_title(like.slice or "")
    traces = [*_series(own, name, focus.colour, 0.85), *_levels(_limits(checks, like), like, own)]
    if focus.headline.is_of(like):
        whole = [moment._replace(row=replace(moment.row, lower=None, upper=None)) for moment in moments]
        traces += _series(whole, "all rows", GREY, 0.85)
    return _plot(traces, metric.label, metric.display, own)


def period_precision(focus: Focus) -> Plot | None:
    """The charlatan's lesson over time: precision as observed, and had the prevalence not moved."""
    observed = _moments(focus, "precision") if focus.is_binary else []
    adjusted = [
        moment._replace(
            row=Row("", "", metric="precision", value=moment.period.at_baseline_prevalence.get("precision"))
        )
        for moment in observed
    ]
    if sum(moment.row.value is not None for moment in adjusted) < 2:
        return None
    traces = [
        *_series(adjusted, "at the baseline’s prevalence", focus.colour, 0.75, "dashed"),
        *_series(observed, "as observed", INK if focus.colour == PALETTE[1] else PALETTE[1], label_at=0.75),
    ]
    return _plot(traces, "Precision", "percent", observed)


def period_tenths(focus: Focus) -> Plot | None:
    """Each period's scores by the baseline's tenths. Where nothing moves, the stripes stay level."""
    timeline, shown = focus.trend.timeline, [period for period in focus.trend.periods if period.tenths]
    if len(shown) < 2:
        return None
    count = len(shown[0].tenths)
    # (period, edge), from the top of the chart down.
    edges = [[1.0, *(max(1 - total, 0) for total in accumulate(period.tenths))] for period in shown]
    starts = _starts(focus)
    spans = [(starts[period.key], _moment(period.end) + DAY) for period in shown]
    if timeline.by is None:
        # A run stands until the next, and the last one for as long as the one before.
        times = [start for start, _ in spans]
        spans = list(pairwise([*times, times[-1] + (times[-1] - times[-2] or DAY)]))

    def layer(tenth: int) -> Trace:
        columns: dict[str, list[str | float | None]] = {"date": [], "share": [], "upper": []}
        for at, (start, end) in enumerate(spans):
            if at and start != spans[at - 1][1]:
                # A gap for the periods that have no scores to show.
                for field, value in zip(columns, (_iso(start), None, None), strict=True):
                    columns[field].append(value)
            # Steps too narrow to see need only one corner.
            is_last = at + 1 == len(spans) or spans[at + 1][0] != end
            corners = [_iso(start), _iso(end)] if len(shown) <= MOST_DOTS or is_last else [_iso(start)]
            columns["date"] += corners
            columns["share"] += [edges[at][tenth + 1]] * len(corners)
            columns["upper"] += [edges[at][tenth]] * len(corners)
        return Trace(
            "layer",
            f"tenth {tenth + 1}",
            tint(focus.colour, 0.95 - 0.85 * tenth / max(count - 1, 1)),
            columns,
            {"outline": 0.6 if len(shown) <= MOST_DOTS else 0},
        )

    def tip(at: int) -> str:
        first, last = numbers.percent(shown[at].tenths[0]), numbers.percent(shown[at].tenths[-1])
        return f"{numbers.period(shown[at].key)}: {first} in the likeliest tenth, {last} in the least likely"

    points: Columns = {
        "date": [_iso(start + (end - start) / 2) for start, end in spans],
        "share": [edge[1] for edge in edges],
    }
    traces = [Trace("tip", "", focus.colour, points, tip=tip), *map(layer, range(count))]
    key = [KeyEntry("likeliest positive on top", focus.colour, "■")]
    options = _axis([_iso(start) for start, _ in spans] + [_iso(spans[-1][1])], margin=0)
    return Plot("period_tenths", "date", "share", traces, options, key=key)


def _plot(traces: list[Trace], title: str, display: str, moments: Sequence[Moment]) -> Plot:
    options = {"title": title, "display": display, **_axis([moment.time for moment in moments])}
    return Plot("periods", "date", "value", traces, options)


def _moments(focus: Focus, metric: str) -> list[Moment]:
    """Only the headline is followed over time."""
    trend, starts, needs_labels = focus.trend, _starts(focus), focus.metrics[metric].needs_labels
    return [
        Moment(_iso(starts[p.key]), trend.row(p.key, metric), p, p.state == "judged" or not needs_labels)
        for p in (trend.periods if focus.is_headline else ())
    ]


def _series(
    moments: Sequence[Moment], name: str, colour: str, label_at: float | None = None, dash: str = "solid"
) -> Iterator[Trace]:
    times = [moment.time for moment in moments]
    judged = [moment.row if moment.is_judged else Row("", "") for moment in moments]
    values = [row.value for row in judged]
    whose = f"{name}, " if label_at else ""

    def tip(moment: Moment) -> str:
        verdict = moment.verdict
        state = TOO_THIN if not moment.is_judged else VERDICT_WORDS[verdict] if verdict else ""
        when = numbers.period(moment.period.key) + (", unfinished" if moment.period.is_unfinished else "")
        return f"{whose}{when}: {numbers.with_interval(moment.row)}{', ' if state else ''}{state}"

    style = {"weight": 1.7 if len(moments) <= MOST_DOTS else 1, "dash": dash}
    line: Columns = {"date": times, "value": values}
    hovered = _outstanding(values)
    yield Trace(
        "line", name, colour, line, style, label_at, lambda at: tip(moments[at]) if at in hovered else None
    )
    limits = {"value": [row.lower for row in judged], "upper": [row.upper for row in judged]}
    yield Trace("band", name, colour, {"date": times, **limits})
    # A point between two gaps has no line to show it.
    padded = [None, *values, None]
    dotted = [
        moment
        for at, moment in enumerate(moments)
        if values[at] is not None and (len(moments) <= MOST_DOTS or padded[at] is padded[at + 2] is None)
    ]
    thin = [moment for moment in moments if not moment.is_judged and moment.row.value is not None]
    size = 26 if len(moments) <= MOST_DOTS else 8
    for chosen, look in ((dotted, {"size": size}), (thin, {"size": size * 0.7, "hollow": True})):
        points: Columns = {
            "date": [moment.time for moment in chosen],
            "value": [moment.row.value for moment in chosen],
        }
        yield Trace(
            "dot", name, colour, points, look, tip=(lambda at: tip(thin[at])) if chosen is thin else None
        )


def _outstanding(values: Sequence[float | None]) -> set[int]:
    """The periods to give a hover value. Of more than a pointer can tell apart: peaks, dips and the last."""
    defined = {at: value for at, value in enumerate(values) if value is not None}
    places, usual = list(defined), median(defined.values() or [0])
    step = math.ceil(len(places) / MOST_TIPS) or 1
    stretches = (places[start : start + step] for start in range(0, len(places), step))
    return {*(max(stretch, key=lambda at: abs(defined[at] - usual)) for stretch in stretches), *places[-1:]}


def _verdicts(moments: Sequence[Moment], verdict: str) -> Trace:
    """A symbol for each period. Those of many would hide each other, so each verdict then has a lane."""
    shape, _, size = VERDICT_MARKS[verdict]
    times = [moment.time for moment in moments if moment.verdict == verdict]
    style = {"shape": shape, "size": size, "lane": 0}
    if len(moments) > MOST_DOTS:
        style |= {"size": 10, "lane": 3 - 3 * list(VERDICT_MARKS).index(verdict)}
    return Trace("verdict", verdict, VERDICT_COLOURS[verdict], {"date": times}, style)


def _limits(checks: Iterable[CheckResult], baseline: Row) -> list[Limit]:
    """A bound on a change since the baseline is measured from the baseline."""
    limits = {}
    for check in checks:
        row, is_since_baseline = check.row, check.table == "changes" and check.row.versus == BASELINE
        is_direct = (
            is_since_baseline if row.metric == "psi" else (check.table, row.versus) == ("metrics", None)
        )
        for word, bound in (("at least", check.min), ("at most", check.max)):
            if bound is not None and is_direct:
                limits[bound] = Limit(f"{word} {numbers.bound(row, bound)}", bound, word == "at least")
            elif bound is not None and is_since_baseline and baseline.value is not None:
                level = baseline.value + bound
                limits[level] = Limit(
                    f"{word} {numbers.value_of(row.metric, level)}", level, word == "at least"
                )
    return list(limits.values())


def _verdict(moment: Moment, limits: Iterable[Limit]) -> str | None:
    """A stored run may have passed on a wide interval or on nothing, which earns it no green mark."""
    value, verdict = moment.row.value, moment.period.verdict
    if verdict != "pass":
        return verdict
    if value is None or not moment.is_judged:
        return None
    is_within = all(value >= limit.value if limit.is_least else value <= limit.value for limit in limits)
    return verdict if is_within else None


def _levels(limits: Iterable[Limit], baseline: Row, moments: Sequence[Moment]) -> Iterator[Trace]:
    """The checks' limits, and the baseline with its band."""
    style = {"dash": "dashed", "weight": 0.9}
    for name, value, _ in limits:
        yield Trace("level", name, RED, {"value": [value]}, style, label_at=0.3, tip=f"Check: {name}")
    if baseline.value is not None:
        text = f"baseline: {numbers.with_interval(baseline)}"
        yield guide("level", "baseline", {"value": [baseline.value]}, 0.05, text)
    if baseline.lower is not None and baseline.upper is not None:
        ends = [moments[0].time, moments[-1].time]
        band: Columns = {"date": ends, "value": [baseline.lower] * 2, "upper": [baseline.upper] * 2}
        yield Trace("band", "baseline", GREY, band)


def _starts(focus: Focus) -> dict[str, datetime]:
    """Where each period stands on the axis: at its first day. Runs that share a day stand at their times."""
    periods = focus.trend.periods
    days = Counter(period.start for period in periods)

    def start(period: Period) -> datetime:
        run = None if period.run is None else focus.results.history[period.run]
        is_timed = run is not None and days[period.start] > 1 and run.created.startswith(period.start)
        return _moment(run.created if run and is_timed else period.start)

    return {period.key: start(period) for period in periods}


def _axis(times: Sequence[str], margin: float = 0.03) -> dict[str, str | float]:
    """The options of `marks.calendar`. With no more ticks than periods, none falls within a period."""
    first, last = (1000 * _moment(time).timestamp() for time in (min(times), max(times)))
    room = margin * (last - first) if last > first else DAY / timedelta(milliseconds=1)
    return {"start": round(first - room), "end": round(last + room), "ticks": min(len(times) - 1, 5)}


def _moment(iso: str) -> datetime:
    return datetime.fromisoformat(iso).replace(tzinfo=UTC)


def _iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
