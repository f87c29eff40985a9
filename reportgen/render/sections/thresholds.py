"""What the model does at each threshold: the rule, the confusion matrix and the metrics."""

from dataclasses import replace
from typing import Unpack

from reportgen.render import cells, numbers, phrases
from reportgen.render.colours import tint
from reportgen.render.facts import Facts, Where
from reportgen.render.parts import Answer, Beside, Cell, Column, Line, Matrix, Section, Table, Text
from reportgen.render.phrases import aside, counted, out_of, spelled
from reportgen.render.text import capital, named, sentences
from reportgen.results import CutInfo

MOST_COLUMNS = 5
MOST_LINES = 40
FIRST = ("sensitivity", "specificity", "precision", "npv", "balanced_accuracy", "accuracy", "f1")
# Each is one minus a metric that is shown, or belongs to caret's block in the appendix.
LEFT_OUT = ("fpr", "fnr", "error_rate", "detection_rate")
READING = (
    "A true positive (TP) is a catch, a false negative (FN) a miss, and a false positive (FP) a false alarm. "
    "Cells are shaded by their share of the actual class, so that a rare class shows as clearly as a "
    "common one."
)


def answer(facts: Facts) -> Answer:
    cut, counts = facts.cut(facts.headline.threshold), facts.counts()
    if counts is None:
        reason = _unreachable(facts, cut) if cut else "No case could be judged."
        return Answer("What does it do?", "Nothing to report.", reason)
    tp, fp, fn, tn = counts
    catches = f"catches {out_of(tp, tp + fn, f'{facts.positive} case')} {aside(facts.row('sensitivity'))}"
    alarms = f"raises {counted(fp, 'false alarm')}"
    if not tp + fn:
        deeds = f"{alarms} in {counted(fp + tn, 'case')}; there is no {facts.positive} case to catch"
    elif not fp + tn:
        deeds = f"{catches}; there is no {facts.negative} case on which to raise a false alarm"
    else:
        deeds = f"{catches} and {alarms}{phrases.alarms_per_catch(tp, fp)}"
    setting = _setting(facts, cut) if cut else ""
    opening = f"{setting}, {facts.subject}" if setting else facts.opening_subject
    target = ""
    if cut and cut.target_held is False:
        is_shown = phrases.threshold_of(facts, cut.threshold).rule == "min_sensitivity"
        target = "That misses the target." if is_shown else _target(facts, cut)
    return Answer("What does it do?", "", sentences(f"{opening} {deeds}.", target, _deployment(facts)))


def section(facts: Facts) -> Section:
    cuts = [cut for threshold in facts.results.thresholds if (cut := facts.cut(threshold.name))]
    title = "At each threshold" if len(cuts) > 1 else "At the threshold" if cuts else "Hits and errors"
    section = Section("thresholds", title)
    views = _views(facts, cuts)
    if cuts:
        flags = f"{facts.opening_subject} calls a case {facts.positive} when its score is"
        lead = f"{flags} {phrases.flagged_side(facts, facts.model)} the cut."
        if len(cuts) == 1:
            section.say("lead", sentences(lead, _story(facts, cuts[0]), _luck(cuts)))
        else:
            section.say("lead", sentences(lead, _luck(cuts)))
            section.add("cuts", _cuts(facts, cuts))
    else:
        source = "is a published table of counts" if facts.dataset.is_published else "are classes, not scores"
        subject = "The input" if facts.dataset.is_published else f"The answers of {facts.subject}"
        section.say("lead", f"{subject} {source}, so there is no threshold to move.")
    matrices = [matrix for name, where in views.items() if (matrix := _matrix(facts, name, **where))]
    if len(matrices) == len(views) == 1 and matrices[0].is_narrow:
        section.add("matrices", replace(matrices[0], remark=READING), _metrics(facts, views))
    elif len(matrices) % 2 and Beside(matrices).split == "halves":
        section.add("matrices", *matrices, Text([READING]))
        section.add("metrics", _metrics(facts, views))
    elif matrices:
        section.add("matrices", *matrices)
        section.say("reading", READING)
        section.add("metrics", _metrics(facts, views))
    section.add("grid", _grid(facts, len(cuts)))
    return section


def _setting(facts: Facts, cut: CutInfo) -> str:
    threshold = phrases.threshold_of(facts, cut.threshold)
    if cut.cutoff is None:
        rule = f"With a rule that flags {'every' if cut.flags == 'all' else 'no'} case"
    else:
        rule = (
            f"{capital(phrases.flagged_side(facts, facts.model))} a score of {phrases.cut_value(facts, cut)}"
        )
    return rule if threshold.rule == "value" else f"{rule}, {phrases.origin(threshold)}"


def _unreachable(facts: Facts, cut: CutInfo) -> str:
    threshold = phrases.threshold_of(facts, cut.threshold)
    where = named(threshold.chosen_on or cut.dataset)
    return (
        f"No cut on {where} gives {facts.subject} {phrases.aim(threshold)}, so its figures at this "
        "threshold are undefined."
    )


def _target(facts: Facts, cut: CutInfo) -> str:
    threshold = phrases.threshold_of(facts, cut.threshold)
    if cut.target_held is None or cut.optimistic:
        return ""
    metric = threshold.rule.removeprefix("min_")
    deployed = threshold.at_deployment_prevalence
    row = (
        facts.deployed(metric, threshold=cut.threshold)
        if deployed
        else facts.row(metric, threshold=cut.threshold)
    )
    found = phrases.stated(row, threshold.target or 0)
    return (
        f"The target {'held' if cut.target_held else 'did not hold'} on {named(cut.dataset)}: {metric} is "
        f"{found}."
    )


def _deployment(facts: Facts) -> str:
    prevalence, fp = facts.results.settings.deployment_prevalence, facts.deployed("fp").value
    if prevalence is None or fp is None:
        return ""
    precision, cost = facts.deployed("precision"), facts.deployed("cost")
    return (
        f"At the deployment prevalence of {numbers.stated(prevalence, as_percent=True)}, "
        + (
            f"precision would be {numbers.with_interval(precision)}"
            if precision.value is not None
            else "it would flag nothing"
        )
        + f", with {counted(round(10_000 * fp) or 10_000 * fp, 'false alarm')} in 10,000 cases"
        + (f" and a cost of {numbers.with_interval(cost)} per case." if cost.value is not None else ".")
    )


def _story(facts: Facts, cut: CutInfo) -> str:
    if cut.flags == "unreachable":
        return _unreachable(facts, cut)
    origin = phrases.origin(phrases.threshold_of(facts, cut.threshold))
    if cut.cutoff is None:
        return f"The rule, {origin}, flags {'every' if cut.flags == 'all' else 'no'} case."
    on_cut = spelled(cut.rows_on_cut, "row sits", "rows sit")
    return sentences(
        f"The cut is {phrases.cut_value(facts, cut)}, {origin}. {on_cut} exactly on it.",
        "These same rows chose it, so the figures are optimistic." if cut.optimistic else "",
        _target(facts, cut),
    )


def _luck(cuts: list[CutInfo]) -> str:
    if all(cut.target_held is None for cut in cuts):
        return ""
    return "A cut chosen to just reach a target misses it on new data about half the time."


def _cuts(facts: Facts, cuts: list[CutInfo]) -> Table:
    has_targets = any(cut.target_held is not None for cut in cuts)
    columns = [
        Column("Threshold", 1.5, ""),
        Column("Cut", 1.1),
        Column("Rows on it", 1.1),
        Column("Origin", 4.6, "apart wordy"),
    ]
    lines = []
    for cut in cuts:
        optimistic = (
            "These same rows chose the cut, so its figures are optimistic." if cut.optimistic else None
        )
        held = {None: Cell(), True: Cell("held", style="pass"), False: Cell("missed", style="fail strong")}
        entries = [
            Cell(named(cut.threshold)),
            Cell(phrases.cut_value(facts, cut)),
            Cell("–" if cut.cutoff is None else numbers.count(cut.rows_on_cut)),
            Cell(phrases.origin(phrases.threshold_of(facts, cut.threshold)), note=optimistic),
            Cell("met by design") if cut.optimistic and cut.target_held else held[cut.target_held],
        ]
        lines.append(Line(entries if has_targets else entries[:-1]))
    caption = f"Where each cut came from, and how it fell on {named(facts.dataset.name)}"
    return Table(caption, [*columns, Column("Target", 1.4, "")] if has_targets else columns, lines)


def _views(facts: Facts, cuts: list[CutInfo]) -> dict[str, Where]:
    """What gets a matrix and a column: each threshold or, with no choice of those, each dataset."""
    views: dict[str, Where]
    if len(cuts) > 1:
        views = {cut.threshold: {"threshold": cut.threshold} for cut in cuts}
    else:
        views = {name: {"dataset": name} for name in facts.datasets if facts.counts(dataset=name)}
    headline = facts.headline.threshold if len(cuts) > 1 else facts.dataset.name
    shown = sorted(views, key=lambda name: name != headline)[:MOST_COLUMNS]
    return {name: where for name, where in views.items() if name in shown}


def _matrix(facts: Facts, name: str, **where: Unpack[Where]) -> Matrix | None:
    counts = facts.counts(**where)
    if counts is None:
        return None
    tp, fp, fn, tn = counts
    negative, positive = facts.results.classes

    def line(actual: str, entries: dict[str, float]) -> Line:
        total = sum(entries.values())
        shaded = [
            Cell(numbers.count(count), tag, shade=tint(facts.colour, 0.04 + 0.36 * count / (total or 1)))
            for tag, count in entries.items()
        ]
        return Line([Cell(actual), *shaded, Cell(numbers.count(total), style="total")])

    totals = [Cell(numbers.count(total)) for total in (tp + fp, fn + tn, sum(counts))]
    lines = [
        line(positive, {"TP": tp, "FN": fn}),
        line(negative, {"FP": fp, "TN": tn}),
        Line([Cell("Total"), *totals], "total"),
    ]
    caption = f"{'At' if 'threshold' in where else 'On'} {named(name)}"
    return Matrix(caption, [positive, negative], lines)


def _fractions(counts: tuple[float, float, float, float] | None) -> dict[str, str]:
    if counts is None:
        return {}
    tp, fp, fn, tn = counts
    parts = {
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "precision": (tp, tp + fp),
        "npv": (tn, tn + fn),
        "accuracy": (tp + tn, sum(counts)),
        "detection_prevalence": (tp + fp, sum(counts)),
    }
    return {metric: cells.fraction(*pair) for metric, pair in parts.items()}


def _metrics(facts: Facts, views: dict[str, Where]) -> Table:
    declared = [metric.id for metric in facts.metrics.of_kind("threshold") if not metric.of_labels]
    fractions = [_fractions(facts.counts(**where)) for where in views.values()]
    lines = []
    for metric in dict.fromkeys((*FIRST, *declared)):
        rows = [facts.row(metric, **where) for where in views.values()]
        if metric in LEFT_OUT or all(row.value is None and not row.note for row in rows):
            continue
        entries = [cells.label(metric)]
        for row, known in zip(rows, fractions, strict=True):
            if len(views) <= 2:
                entries += [cells.with_interval(row), Cell(known.get(metric, ""), style="muted")]
            else:
                entries.append(replace(cells.with_interval(row), fraction=known.get(metric, "")))
        lines.append(Line(entries))
    columns = [Column("Metric", 1.15, "")]
    for name in views:
        columns.append(Column(named(name) if len(views) > 1 else "Estimate", 1, "apart" * (len(views) <= 3)))
        if len(views) <= 2:
            columns.append(Column("Cases", 0.7))
    by_threshold = any("threshold" in where for where in views.values())
    caption = f"Metrics of {facts.subject}" + (f" on {named(facts.dataset.name)}" if by_threshold else "")
    return Table(caption, columns, lines, style="small" * (len(views) > 3))


def _grid(facts: Facts, thresholds: int) -> Table | None:
    """Whatever the columns above leave out: other models, and thresholds past the first few."""
    if not facts.curves or (len(facts.models) == 1 and thresholds <= MOST_COLUMNS):
        return None
    scored = [model.name for model in facts.models if model.has_scores]
    pairs = [(model, threshold.name) for threshold in facts.results.thresholds for model in scored]
    if len(pairs) < 2:
        return None
    remark = ""
    if len(pairs) > MOST_LINES:
        pairs = [pair for pair in pairs if pair[0] == scored[0] or pair[1] == facts.headline.threshold]
        remark = "The other combinations are in metrics.csv."
    metrics = ("sensitivity", "specificity", "precision", "balanced_accuracy")
    by_threshold = len(scored) == 1 or bool(remark)
    lines = []
    for position, (model, threshold) in enumerate(pairs):
        cut = facts.cut(threshold, model)
        if not by_threshold and position % len(scored) == 0:
            lines.append(Line([Cell(f"At {named(threshold)}")]))
        name = (
            named(threshold)
            if len(scored) == 1
            else f"{named(model)} at {named(threshold)}"
            if remark
            else named(model)
        )
        entries = [
            cells.with_interval(facts.row(metric, model=model, threshold=threshold)) for metric in metrics
        ]
        lines.append(Line([Cell(name), Cell(phrases.cut_value(facts, cut) if cut else "–"), *entries]))
    columns = [
        Column("Model" if len(scored) > 1 else "Threshold", 1.1, ""),
        Column("Cut", 0.55),
        *(Column(numbers.declared(metric).label) for metric in metrics),
    ]
    return Table(f"The operating points on {named(facts.dataset.name)}", columns, lines, remark, "small")
