"""One figure of the headline model against a fixed mark."""

from collections.abc import Iterable

from reportgen.judge.findings.judging import Effects, interval_of, needed_z
from reportgen.results import Results
from reportgen.results.conclusions import Answer
from reportgen.results.rows import Row
from reportgen.stats.intervals import Interval


def row_in(
    table: Iterable[Row], results: Results, metric: str, model: str | None = None, versus: str | None = None
) -> Row | None:
    """The headline's row of one of the other tables, if it has a value."""
    headline = results.headline
    wanted = (metric, headline.dataset, model or headline.model, versus, None, None)
    for row in table:
        is_match = (row.metric, row.dataset, row.model, row.versus, row.slice, row.class_name) == wanted
        if is_match and row.threshold in (None, headline.threshold) and row.value is not None:
            return row
    return None


def exceeds(
    results: Results, row: Row, mark: float, margin: float, sign: int = 1
) -> tuple[Answer, str | None]:
    """Whether the figure is above the mark, or with `sign=-1` below it, by enough to matter.

    The reasons are those of any finding, and `opposite` if it is established to lie on the other side.
    """
    figure = interval_of([row])
    excess = Interval(figure.value - mark, figure.lower - mark, figure.upper - mark)
    effects, z = Effects.of_difference(results, excess if sign > 0 else -excess, margin), needed_z(results, 1)
    answer, reason = effects.verdict(0, z)
    return answer, "opposite" if effects.z[0] <= -z else reason
