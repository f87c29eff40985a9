"""Estimates as dots with intervals, one to a row: forests, groups, folds and the sizes of classes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from reportgen.present import numbers
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.placement import WIDEST_NAME, text_width
from reportgen.present.charts.plot import Columns, KeyEntry, MarginNote, Plot, Trace, guide
from reportgen.present.charts.sketch import Frame
from reportgen.present.colours import GREY, INK, RED, tint
from reportgen.present.sections.labels import LabelsView
from reportgen.present.sections.slices import SlicesView
from reportgen.present.sections.validation import ValidationView
from reportgen.present.selection import at_most
from reportgen.results.groups import SliceInfo
from reportgen.results.rows import Row

ROW_HEIGHT = 17
FOREST_WIDTH = 96
MOST_NAMED = 24
MOST_RANKED = 200
MOST_MODELS = 6
# Of ranked rows, how many are named at the worse end.
NAMED_EXTREMES = 3
PLAIN_TITLES = {"fnr": "Miss rate (1 − sensitivity)", "fpr": "False alarm rate (1 − specificity)"}
OF_ONE_CLASS = {"sensitivity": 1, "fnr": 1, "specificity": 0, "fpr": 0}
BAR_COLOUR = "#c5cad0"


class Entry(NamedTuple):
    key: str | None
    name: str
    row: Row
    colour: str
    # How many rows the figure rests on, where that is worth saying.
    rows: int | None = None

    @property
    def label(self) -> str:
        return self.name if self.rows is None else f"{self.name} ({numbers.count(self.rows)})"


def models(focus: Focus) -> Plot | None:
    leading = list(dict.fromkeys((focus.model.name, focus.results.reference, *focus.drawn_models)))
    shown = [model.name for model in focus.models if model.name in leading[:MOST_MODELS]]
    charlatan = focus.charlatan(focus.metric.id)
    entries = [
        *(Entry(name, name, focus.row(focus.metric.id, model=name), focus.colours[name]) for name in shown),
        Entry(None, focus.charlatan_name, charlatan, GREY),
    ]
    return _forest(entries, focus.metric.label, _mark(focus.charlatan_name, charlatan), len(focus.models))


def differences(focus: Focus) -> Plot | None:
    reference = focus.results.reference
    entries = [
        Entry(name, name, focus.row(focus.metric.id, model=name, versus=reference), focus.colours[name])
        for name in (model.name for model in focus.models)
        if name != reference
    ]
    title = f"{focus.metric.label} minus the reference’s"
    return _forest(entries, title, _upright("no difference", 0), len(entries))


def classes(focus: Focus) -> Plot | None:
    if not focus.results.confusions:
        return None
    names, weights = focus.results.classes, focus.dataset.class_weights
    entries = {
        name: Entry(name, name, focus.row("sensitivity", class_name=name), focus.colour) for name in names
    }
    weakest = [entry.name for entry in _worst_first(entries.values())[: MOST_NAMED // 2]]
    sizes = dict(zip(names, weights, strict=True))
    # Of classes that are equally large, the weaker.
    largest = sorted((entry.name for entry in _worst_first(entries.values())), key=lambda name: -sizes[name])
    shown = [entries[name] for name in at_most(MOST_NAMED, entries, first=(*weakest, *largest))]
    if len(names) > MOST_NAMED // 2:
        shown = _worst_first(shown)
    return _forest(shown, "Sensitivity", _mark("mean", focus.row("balanced_accuracy")), len(names))


def labels(focus: Focus) -> Plot | None:
    view = LabelsView(focus)
    if not view.applies:
        return None
    entries = [
        Entry(name, name, focus.row(view.separation, class_name=name), focus.colour) for name in view.shown
    ]
    chance = _upright(focus.guessing_name, 0.5)
    return _forest(entries, numbers.declared(view.separation).label, chance, len(view.sizes))


def slices(focus: Focus) -> Plot | None:
    """The slices of every column, under all rows."""
    view = SlicesView(focus)
    if not view.infos:
        return None
    entries = _slice_entries(focus, view, chain.from_iterable(view.shown.values()))
    whole = Entry(None, "all rows", focus.row(focus.metric.id), focus.colour)
    shown = [whole, *(entry._replace(name=focus.slice_title(entry.key or "")) for entry in entries)]
    return _forest(shown, focus.metric.label, _mark("all rows", whole.row), len(view.infos))


def validation(focus: Focus) -> Plot | None:
    """Each dataset and its slices."""
    view = ValidationView(focus)
    if not view.applies:
        return None
    entries = []
    for place in view.places:
        name = f"{place.dataset}: {focus.slice_title(place.slice)}" if place.slice else place.dataset
        entries.append(Entry(place.key, name, view.row(focus.metric.id, place), focus.colour))
    mark = _mark(focus.dataset.name, focus.row(focus.metric.id))
    if focus.metric.id == "observed_expected":
        mark = _upright("as expected", 1)
    return _forest(entries, focus.metric.label, mark, len(view.datasets) + len(view.sites))


def groups(focus: Focus) -> Plot | None:
    """One column's slices: a few by name and in their own order, or many by rank."""
    view = SlicesView(focus)
    entries = list(_slice_entries(focus, view, view.columns.get(focus.column or "", ())))
    mark = _mark("all rows", focus.row(focus.metric.id, class_name=focus.class_name))
    title = PLAIN_TITLES.get(focus.metric.id) if focus.results.look.terms == "plain" else None
    title = title or focus.metric.label
    if len(entries) <= MOST_NAMED:
        plot = _named(entries, title, mark, len(entries))
    else:
        plot = _ranked(_worst_first(entries), title, mark, len(entries))
    if plot and mark:
        plot.notes.append(MarginNote(mark.columns["value"][0], str(mark.tip), GREY, "top"))
    return plot


def folds(focus: Focus) -> Plot | None:
    """Each model's folds, around their mean and its interval."""
    if focus.folds is None or focus.metric.id in focus.folds.pooled_metrics:
        return None
    metric, keys = focus.metric.id, focus.folds.keys
    by_fold = {
        name: [row for key in keys if (row := focus.row(metric, model=name, slice=key)).value is not None]
        for name in focus.drawn_models
    }
    entries = [
        Entry(name, name, focus.row(metric, model=name), focus.colours[name])
        for name, rows in by_fold.items()
        if rows
    ]
    plot = _named(
        entries, focus.metric.label, None, len(focus.models), row_height=max(28, 84 // (len(entries) or 1))
    )
    if plot:
        plot.traces += [
            _fold_dots(entry, place, by_fold[entry.name]) for place, entry in enumerate(entries, 1)
        ]
        plot.key = [KeyEntry("one fold", GREY, "○"), KeyEntry("their mean", GREY)]
    return plot


def class_sizes(focus: Focus) -> Plot | None:
    """Each class's share of the cases, beside its share of the model's answers. Largest first."""
    names, weights = focus.results.classes, focus.dataset.class_weights
    answers = [0.0] * len(names)
    for _, position, count in focus.results.confusion_cells(focus.dataset.name, focus.model.name):
        answers[position] += count
    if not any(answers):
        return None
    ranked = sorted(range(len(names)), key=lambda position: -weights[position])
    half = MOST_NAMED // 4
    shown = ranked if len(ranked) <= 2 * half else ranked[:half] + ranked[-half:]
    labels = {at: f"{names[at]} ({numbers.percent(weights[at] / sum(weights))})" for at in shown}
    plot = _in_rows(list(labels.values()), "Share", "prevalence", ROW_HEIGHT, len(names))
    plot.keys = [names[at] for at in shown]
    for place, position in enumerate(shown, start=1):
        name = names[position]
        actual, given = weights[position] / sum(weights), answers[position] / sum(answers)
        text = f"{name}: {numbers.percent(actual)} of cases, {numbers.percent(given)} of answers"
        bar: Columns = {"row": [place], "value": [0], "upper": [actual]}
        plot.traces.append(Trace("dot", name, focus.colour, {"row": [place], "value": [given]}, tip=text))
        plot.traces.append(Trace("interval", name, BAR_COLOUR, bar, {"weight": 10}))
        plot.notes += [
            MarginNote(place, labels[position], INK, "left"),
            MarginNote(place, numbers.percent(given), focus.colour, "right"),
        ]
    plot.key = [
        KeyEntry("of the cases, as in brackets", GREY, "▬"),
        KeyEntry("of the model’s answers", focus.colour),
    ]
    return plot


def _forest(entries: Sequence[Entry], title: str, mark: Trace | None, total: int) -> Plot | None:
    """Narrow, since a page cuts it into strips for a column of a table."""
    plot = _named(entries, title, mark, total)
    if plot:
        plot.frame = plot.frame._replace(width=plot.frame.left + FOREST_WIDTH + plot.frame.right)
    return plot


def _named(
    entries: Sequence[Entry], title: str, mark: Trace | None, total: int, row_height: int = ROW_HEIGHT
) -> Plot | None:
    if all(entry.row.value is None for entry in entries):
        return None
    plot = _in_rows([entry.label for entry in entries], title, entries[0].row.metric, row_height, total)
    plot.keys = [entry.key for entry in entries]
    for place, entry in enumerate(entries, start=1):
        plot.traces += _dot_and_interval(entry, place)
        plot.notes.append(MarginNote(place, entry.label, RED if entry.colour == RED else INK, "left"))
        plot.notes.append(MarginNote(place, numbers.figure(entry.row), entry.colour, "right"))
    if mark:
        plot.traces.append(mark)
    return plot


def _in_rows(names: Sequence[str], title: str, metric: str, row_height: int, total: int) -> Plot:
    left = min(round(max(map(text_width, names))), WIDEST_NAME) + 14
    frame = Frame(height=row_height * len(names) + 48, left=left, top=16, right=56)
    options = _options(title, metric, len(names))
    return Plot("estimates", "value", "row", [], options, frame, keys=names, total=total)


def _ranked(entries: Sequence[Entry], title: str, mark: Trace | None, total: int) -> Plot | None:
    """Too many rows to name, but for the worst. Of very many, the ends and evenly spaced ranks."""
    entries = [entry for entry in entries if entry.row.value is not None]
    if not entries:
        return None
    if len(entries) > MOST_RANKED:
        ends, step = MOST_RANKED // 8, -(-len(entries) // (MOST_RANKED * 3 // 4))
        entries = [
            entry
            for rank, entry in enumerate(entries)
            if not ends <= rank < len(entries) - ends or rank % step == 0 or entry.colour == RED
        ]
    flagged = [entry for entry in entries if entry.colour == RED]
    named = (flagged or entries)[:NAMED_EXTREMES]
    frame = Frame(height=260, left=14, top=16)
    weight = min(1.5, 0.6 * frame.inner_height / len(entries))
    traces = []
    for place, entry in enumerate(entries, start=1):
        for trace in _dot_and_interval(entry, place):
            if trace.part == "dot":
                trace.style = {"size": 30 if entry in named or entry.colour == RED else 9}
                trace.label_at = 0 if entry in named else None
            else:
                trace.style = {"weight": weight}
                trace.colour = entry.colour if entry.colour == RED else tint(entry.colour, 0.4)
            traces.append(trace)
    if mark:
        traces.append(mark)
    options = _options(title, entries[0].row.metric, len(entries))
    keys = [entry.key for entry in entries]
    return Plot("estimates", "value", "row", traces, options, frame, keys=keys, total=total)


def _options(title: str, metric: str, count: int) -> dict[str, str | float]:
    """Rates of error start at zero, so that twice as many errors look it."""
    declared = numbers.declared(metric)
    is_error = declared.display == "percent" and declared.better == "lower"
    return {"title": title, "display": declared.display, "zero": is_error, "count": count}


def _dot_and_interval(entry: Entry, place: int) -> Iterator[Trace]:
    row = entry.row
    if row.value is None:
        return
    tip = f"{entry.label}: {numbers.with_interval(row)}"
    yield Trace("dot", entry.name, entry.colour, {"row": [place], "value": [row.value]}, tip=tip, tag=place)
    if row.lower is not None and row.upper is not None:
        limits: Columns = {"row": [place], "value": [row.lower], "upper": [row.upper]}
        yield Trace("interval", entry.name, entry.colour, limits, tag=place)


def _fold_dots(entry: Entry, place: int, rows: Sequence[Row]) -> Trace:
    """In a few lanes above and below the mean, so that equal folds do not hide each other."""
    lanes = (-0.16, 0.16, -0.3, 0.3)
    rows = sorted(rows, key=lambda row: row.value or 0)
    columns: Columns = {
        "row": [place + lanes[order % len(lanes)] for order in range(len(rows))],
        "value": [row.value for row in rows],
    }
    return Trace(
        "dot",
        entry.name,
        entry.colour,
        columns,
        {"size": 14, "hollow": True},
        tip=lambda at: f"{entry.name}, {rows[at].slice}: {numbers.figure(rows[at])}",
    )


def _upright(name: str, value: float, tip: str | None = None) -> Trace:
    return guide("upright", name, {"value": [value]}, None, tip, "solid")


def _mark(name: str, row: Row) -> Trace | None:
    return None if row.value is None else _upright(name, row.value, f"{name}: {numbers.figure(row)}")


def _slice_entries(focus: Focus, view: SlicesView, infos: Iterable[SliceInfo]) -> Iterator[Entry]:
    """Each with the rows that it rests on, and red where a finding has a concern about this figure."""
    for info in infos:
        row = focus.row(focus.metric.id, slice=info.key, class_name=focus.class_name)
        is_concern = focus.is_headline and view.severity(row) == "concern"
        colour = RED if is_concern else focus.colour
        yield Entry(info.key, view.name(info.key), row, colour, _rows_behind(row, info, focus))


def _rows_behind(row: Row, info: SliceInfo, focus: Focus) -> int:
    """A rate within one class rests on that class's rows alone."""
    if row.class_name is not None and row.metric == "sensitivity":
        return info.class_rows[focus.results.classes.index(row.class_name)]
    position = OF_ONE_CLASS.get(row.metric)
    return info.rows if position is None else info.class_rows[position]


def _worst_first(entries: Iterable[Entry]) -> list[Entry]:
    def badness(entry: Entry) -> tuple[bool, float]:
        sign = -1 if numbers.declared(entry.row.metric).better == "lower" else 1
        return entry.row.value is None, sign * (entry.row.value or 0)

    return sorted(entries, key=badness)
