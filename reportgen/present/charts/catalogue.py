"""Every figure by its id, and which of them a report has."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from reportgen.present.charts import cut_plots, estimate_plots, period_plots, probability_plots, ranking_plots
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.plot import Plot
from reportgen.present.sections.slices import SlicesView

PLOTS: dict[str, Callable[[Focus], Plot | None]] = {
    "models": estimate_plots.models,
    "prevalence": probability_plots.prevalence,
    "class-sizes": estimate_plots.class_sizes,
    "roc": ranking_plots.roc,
    "precision-recall": ranking_plots.precision_recall,
    "scores": cut_plots.scores,
    "cuts": cut_plots.cuts,
    "gains": ranking_plots.gains,
    "classes": estimate_plots.classes,
    "labels": estimate_plots.labels,
    "differences": estimate_plots.differences,
    "folds": estimate_plots.folds,
    "calibration": probability_plots.calibration,
    "net-benefit": probability_plots.net_benefit,
    "cost": cut_plots.cost,
    "slices": estimate_plots.slices,
    "validation": estimate_plots.validation,
    "groups": estimate_plots.groups,
    "periods": period_plots.periods,
    "period-precision": period_plots.period_precision,
    "period-tenths": period_plots.period_tenths,
}
# With two classes, these hold all models, and so are drawn once for each dataset.
OF_ALL_MODELS = ("roc", "precision-recall", "gains")
# These draw means over folds. Any other figure of a cross-validated dataset pools its folds.
OF_FOLD_MEANS = ("models", "differences", "classes", "labels", "folds", "validation")
# These come once for each metric, and `groups` for each column too.
BY_METRIC = ("groups", "periods")
# A report shows these whenever it has them.
USUAL = ("roc", "precision-recall", "scores", "cuts", "calibration")
LONGEST_SLUG = 40


class Choice(NamedTuple):
    """Which figure, and of what. Whatever is None is the headline's."""

    figure: str
    metric: str | None = None
    column: str | None = None
    class_name: str | None = None


def choices(focus: Focus) -> Iterator[Choice]:
    """The figures that a report may have. Any can turn out to have nothing to show."""
    slices, trend = SlicesView(focus), focus.trend
    for figure in PLOTS:
        if figure == "groups":
            for column in slices.columns:
                usual = [(metric, None) for metric in focus.shown("groups")]
                for metric, class_name in dict.fromkeys((*slices.charted(column), *usual)):
                    yield Choice(figure, metric, column, class_name)
        elif figure == "periods":
            metrics = [*trend.charted, *focus.shown("trend"), "psi"] if trend.periods else []
            yield from (Choice(figure, metric) for metric in dict.fromkeys(metrics))
            if trend.periods and (fallen := trend.fallen_slice):
                yield Choice(figure, fallen.metric, trend.column_of(fallen), fallen.class_name)
        else:
            yield Choice(figure)


def id_of(choice: Choice, focus: Focus) -> str:
    """Such as `roc`, `periods-roc_auc` or `groups-fpr-region`. Safe as a file's name and in a page."""
    pieces = [choice.figure]
    if choice.figure in BY_METRIC or choice.metric not in (None, focus.headline.metric):
        pieces.append(choice.metric or focus.headline.metric)
    for name, names in ((choice.column, _slice_columns(focus)), (choice.class_name, focus.results.classes)):
        if name is not None:
            own = _slug(name)
            is_clear = own and list(map(_slug, names)).count(own) == 1
            # No slug holds two underscores together, so a numbered one cannot meet another.
            pieces.append(own if is_clear else f"{own}__{names.index(name) + 1}")
    return "-".join(pieces)


def _slice_columns(focus: Focus) -> list[str]:
    return list(dict.fromkeys(info.column for info in focus.results.slices))


def _slug(name: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", name.lower()[:LONGEST_SLUG]))
