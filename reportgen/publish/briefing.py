"""Makes a report's brief from its results, in the words of page 1."""

from pathlib import Path

from reportgen.judge.findings.clues import best_clues
from reportgen.judge.findings.judging import headline_row
from reportgen.present import numbers
from reportgen.present.answers import Answer
from reportgen.present.environment import blaming
from reportgen.present.text import sentence_of
from reportgen.present.wording import Wording
from reportgen.problems import counted
from reportgen.publish.brief import Alert, Brief, Figure, Statement, Trend
from reportgen.results import Results

MOST_ALERTS = 5
MOST_TREND_POINTS = 400


def brief_of(results: Results, templates: Path | None = None) -> Brief:
    with blaming(templates):
        wording = Wording(results, templates)
        opening, closing_lines, alerts = wording.opening, wording.closing_lines(), _alerts(wording)
    statements = {answer.id: _statement(answer) for answer in opening.statements}
    return Brief(
        title=results.title,
        created=results.created,
        as_of=results.as_of,
        verdict=results.verdict,
        tally=_tally(wording.context["checks"].verdicts),
        alerts=alerts[:MOST_ALERTS],
        more_alerts=len(alerts[MOST_ALERTS:]),
        clues=[statements[finding.id] for finding in best_clues(results) if finding.id in statements],
        scope=" ".join(filter(None, map(sentence_of, (opening.scope, opening.caution)))),
        behaviour=sentence_of(opening.behaviour.text) if opening.behaviour else "",
        figures=_figures(results, wording.report.shown("summary")),
        confidence=numbers.stated(results.settings.confidence, as_percent=True),
        baseline="Baseline" if results.look.terms == "formal" else "Charlatan",
        trend=_trend(results),
        statements=list(statements.values()),
        closing_lines=closing_lines,
    )


def _tally(counts: dict[str, int]) -> str:
    words = {"fail": "failed", "inconclusive": "inconclusive", "warning": "with a warning", "pass": "passed"}
    return ", ".join(f"{counted(count, 'check')} {words[kind]}" for kind, count in counts.items())


def _alerts(wording: Wording) -> list[Alert]:
    """Failures first, and of those the new ones. Warnings come last."""
    words = wording.run("checks.html")
    alerts = [
        Alert(
            verdict=line.worst.verdict,
            is_warning=not line.worst.is_blocking,
            is_standing=line.worst.is_standing,
            message=sentence_of(words.sentence(line)),
            note=line.worst.note,
        )
        for line in wording.context["checks"].worst_first
        if line.worst.verdict != "pass"
    ]
    return sorted(alerts, key=lambda a: (a["is_warning"], a["verdict"] != "fail", bool(a["is_standing"])))


def _statement(answer: Answer) -> Statement:
    return Statement(
        is_concern=answer.is_concern,
        statement=sentence_of(answer.statement),
        text=sentence_of(answer.text),
        next_step=sentence_of(answer.next_step),
    )


def _figures(results: Results, metrics: list[str]) -> list[Figure]:
    dataset = results.headline_dataset
    if not dataset.rows:
        return []
    charlatan = {
        row.metric: numbers.figure(row)
        for row in results.baselines
        if (row.model, row.dataset, row.slice, row.class_name) == ("charlatan", dataset.name, None, None)
    }
    rows = (headline_row(results, metric) for metric in dict.fromkeys([results.headline.metric, *metrics]))
    return [
        Figure(
            label=numbers.declared(row.metric).label,
            value=numbers.figure(row),
            interval=numbers.interval(row),
            charlatan=charlatan.get(row.metric, ""),
        )
        for row in rows
        if row
    ]


def _trend(results: Results) -> Trend | None:
    metric, timeline = results.headline.metric, results.timeline
    if timeline is None:
        return None
    rows = results.period_rows()
    dated = [
        (period.start, rows.get((period.key, metric)))
        for period in timeline.periods
        if period.state == "judged"
    ]
    series = [(date, row) for date, row in dated if row and row.value is not None][-MOST_TREND_POINTS:]
    if len(series) < 2:
        return None
    points = [
        [(row.value or 0) if part is None else part for part in (row.value, row.lower, row.upper)]
        for _, row in series
    ]
    low, high = min(map(min, points)), max(map(max, points))
    return Trend(
        label=numbers.declared(metric).label,
        unit=timeline.by or "run",
        since=series[0][0],
        first=numbers.figure(series[0][1]),
        last=numbers.figure(series[-1][1]),
        points=[
            [round((part - low) / (high - low), 3) if high > low else 0.5 for part in point]
            for point in points
        ],
    )
