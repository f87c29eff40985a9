"""The Python interface. Slow imports wait until they are used, so that a build starts drawing early."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from reportgen import results
from reportgen.builder import Builder
from reportgen.clock import run_date
from reportgen.problems import InputError, Problem, counted
from reportgen.publish.build_inputs import BuildInputs, BuildOptions, Formats
from reportgen.publish.index import refresh_index
from reportgen.spec.document import path_from
from reportgen.workers import Scheduler

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

AnyPath = str | os.PathLike[str]


class Results(results.Results):
    """The evaluation of one spec. `metrics` is a DataFrame of its figures; a notebook shows its summary."""

    @classmethod
    def _of(cls, plain: results.Results) -> Self:
        fields = {name: getattr(plain, name) for name in cls.model_fields}
        return cls.model_construct(**fields, **plain.model_extra or {})

    def __eq__(self, other: object) -> bool:
        """The same evaluation, whenever it was made and whatever ran before it."""
        from reportgen.judge.conclude import to_store

        if not isinstance(other, results.Results):
            return NotImplemented
        one, two = to_store(self), to_store(other)
        return all(
            getattr(one, name) == getattr(two, name) for name in Results.model_fields if name != "created"
        )

    def assert_passed(self) -> None:
        """Raise `AssertionError` if a check failed or is inconclusive. One of `level: warning` does not."""
        __tracebackhide__ = True  # pytest then points at the caller's line.
        if unmet := [check for check in self.checks if check.is_blocking]:
            lines = [f"{self.title}: {len(unmet):,} of {counted(len(self.checks), 'check')} did not pass"]
            for check in unmet:
                outcome = "Failed" if check.verdict == "fail" else "Inconclusive"
                name = f"{check.name}: " if check.name else ""
                note = f" Note: {check.note}" if check.note else ""
                lines.append(f"- {outcome}: {name}{check.message}{note}")
            raise AssertionError("\n".join(lines))

    def headline_metrics(self) -> dict[str, float]:
        """The headline's figures by metric id, with limits as `ID_lower` and `ID_upper`, where defined."""
        figures: dict[str, float] = {}
        for row in self.reported.values():
            if row.slice is None and row.value is not None and self.headline.is_of(row):
                parts = {"": row.value, "_lower": row.lower, "_upper": row.upper}
                figures |= {row.metric + end: float(part) for end, part in parts.items() if part is not None}
        return figures

    @property
    def charts(self) -> Mapping[str, "alt.TopLevelMixin"]:
        """The report's figures by id, such as `roc`, as Altair charts. Each is made when it is asked for."""
        from reportgen.present.charts.mapping import Charts

        return Charts(self)

    def _repr_html_(self) -> str:
        from reportgen.present.summary import summary_html

        return summary_html(self)

    def _repr_markdown_(self) -> str:
        from reportgen.present.summary import summary_markdown

        return summary_markdown(self)


def evaluate(
    spec: AnyPath | Mapping[str, Any],
    data: Mapping[str, Any] | None = None,
    *,
    as_of: str | date | None = None,
    scheduler: Scheduler = None,
) -> Results:
    """Evaluate a spec, in the light of its history if it keeps one, and write nothing.

    `spec` is a YAML file or a dict. `data` adds or replaces datasets, each a path, a DataFrame, an Arrow
    stream or a dict of arrays. `as_of` is the date that the run stands for. `scheduler` is "local", or a
    Dask client or scheduler's address. Bad input raises `InputError`.
    """
    from reportgen import pipeline

    evaluated, messages = pipeline.evaluate(_inputs(spec, data), run_date(as_of), scheduler)
    _warn(messages)
    return Results._of(evaluated)


def build(
    spec: AnyPath | Mapping[str, Any],
    out: AnyPath = "out",
    data: Mapping[str, Any] | None = None,
    *,
    pdf: bool = True,
    figures: Formats = None,
    tables: Formats = None,
    as_of: str | date | None = None,
    force: bool = False,
    scheduler: Scheduler = None,
) -> Results:
    """Evaluate a spec, and write its report to `out`/NAME and the index to `out`, as `reportgen build` does.

    A failed check raises nothing: look at the `verdict` of what is returned.
    """
    inputs = _inputs(spec, data)
    options = BuildOptions.read(figures, tables, as_of, pdf=pdf, force=force, scheduler=scheduler)
    builder = Builder(Path(out), options)
    try:
        report = builder.build(inputs)
    except BaseException:
        # The index shows the failure. If it cannot be written either, the first cause is the one to tell.
        with suppress(InputError):
            refresh_index(builder.site)
        raise
    refresh_index(builder.site)
    _warn(report.warnings)
    if report.problems:
        raise InputError(report.problems)
    return Results._of(report.results) if report.results else load(report.folder / "results.json")


def mistakes(
    spec: AnyPath | Mapping[str, Any],
    data: Mapping[str, Any] | None = None,
    top: int = 50,
    *,
    slice: str | None = None,
    segment: str | int | None = None,
    as_of: str | date | None = None,
) -> "pd.DataFrame":
    """The headline's most confident mistakes, worst first, with all their columns. Nothing is written.

    `slice` is such as "region=west", and `segment` is a weak segment's name or number. The index is each
    row's position in the data, from 0.
    """
    from reportgen import pipeline

    rows, messages = pipeline.mistakes(_inputs(spec, data), run_date(as_of), top, slice, segment)
    _warn(messages)
    return rows


def load(path: AnyPath) -> Results:
    """Open a report's `results.json` or a run in its history. A damaged or newer file raises `InputError`."""
    from reportgen.publish.history import reopen

    return Results._of(reopen(path_from(Path(), path)))


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _inputs(spec: object, data: object) -> BuildInputs:
    if not isinstance(spec, str | os.PathLike | Mapping):
        raise InputError(
            Problem(f"the spec is of type {type(spec).__name__}", "Give a YAML file's path, or a dict.")
        )
    if not isinstance(data, Mapping | None):
        raise InputError(Problem("`data` must name its datasets", 'Write data={"test": frame}.'))
    return BuildInputs.read(spec if isinstance(spec, Mapping) else path_from(Path(), spec), data or {})
