"""The rows on which the headline model was most sure, and wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.columns.chunk import ABSTAINED, PENDING, Chunk, Feature, Inputs
from reportgen.columns.inputs import load_whole_rows
from reportgen.measure.features.conditions import meets
from reportgen.measure.run import evaluate_inputs
from reportgen.problems import InputError, Problem
from reportgen.results import Results
from reportgen.results.context import CutInfo
from reportgen.results.segments import Segment
from reportgen.spec.keys.groups import CROSS
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import choices, fold, listed, quoted, value_key
from reportgen.spec.period_names import EPOCH, read_period
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray
from reportgen.workers import Workers

if TYPE_CHECKING:
    import pandas as pd

# As programs write numbers. A longer one, or one with a leading zero, is a code that must stay as it is.
_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]\d+)?|"


def worst_mistakes(
    loaded: LoadedSpec, workers: Workers, top: int, in_slice: str | None, segment: str | int | None
) -> tuple["pd.DataFrame", list[str]]:
    """Of the headline's model, dataset and threshold, with the warnings from reading the data."""
    spec, dataset = loaded.spec, str(loaded.spec.headline.dataset)
    if isinstance(top, bool) or not isinstance(top, int | np.integer) or top < 1:
        raise InputError(Problem(f"`top` is {quoted(top)}", "Say how many rows to give, such as 50."))
    if spec.datasets[dataset].counts:
        raise InputError(loaded.problem(("datasets", dataset), "a published table has no rows to show"))
    inputs, whole_rows = load_whole_rows(loaded, workers)
    wanted = _Wanted.of_slice(spec, inputs, in_slice)
    results = evaluate_inputs(loaded, inputs, workers)
    if segment is not None:
        wanted.segments, wanted.features = _up_to_segment(results, segment), inputs.features

    table = inputs.tables[dataset]
    found = workers.collect(partial(_worst_in, _Judge.of(results), wanted, top), table.chunks)
    starts = np.cumsum([0, *workers.collect(len, table.chunks)])
    rows = np.concatenate([own + start for (own, _), start in zip(found, starts, strict=False)])
    sureness = np.concatenate([own for _, own in found])
    cells = whole_rows.take(rows[np.argsort(-sureness, kind="stable")[:top]])
    return _as_frame(cells, whole_rows.header), inputs.warnings


@dataclass(frozen=True)
class _Judge:
    """Tells which rows the model got wrong, and how sure it was of each."""

    model: str
    is_probability: bool
    # -1 if low scores mean positive.
    sign: int
    # One for two classes, and one for each label if a case has several.
    cuts: list[CutInfo]
    flags_on_cut: bool

    @classmethod
    def of(cls, results: Results) -> "_Judge":
        headline = results.headline
        model = next(model for model in results.models if model.name == headline.model)
        where = (headline.dataset, headline.model, headline.threshold)
        cuts = [cut for cut in results.cuts if (cut.dataset, cut.model, cut.threshold) == where]
        if any(cut.flags == "unreachable" for cut in cuts):
            message = (
                f"no cut meets the target of {quoted(headline.threshold)}, so there are no calls to judge"
            )
            raise InputError(
                Problem(message, "Lower the target, or choose another `headline: {threshold: ...}`.")
            )
        sign = -1 if model.direction == "lower" else 1
        return cls(model.name, model.is_probability, sign, cuts, results.settings.at_threshold == "positive")

    def __call__(self, chunk: Chunk) -> tuple[BoolArray, FloatArray]:
        if self.model in chunk.predictions and chunk.label.ndim == 1:
            return self._of_one_class(chunk)
        labels = np.atleast_2d(chunk.label)
        if self.model in chunk.predictions:
            is_wrong = (chunk.predictions[self.model] != labels) & (labels != PENDING)
            return is_wrong.any(axis=0), is_wrong.sum(axis=0, dtype=float)
        is_wrong, sureness = np.zeros(len(chunk), bool), np.full(len(chunk), -np.inf)
        for label, scores, cut in zip(
            labels, np.atleast_2d(chunk.scores[self.model]), self.cuts, strict=False
        ):
            own = (self._flags(chunk, scores, cut) != (label == 1)) & (label != PENDING)
            if self.is_probability:
                distance = np.abs(label - scores.astype(float))
            else:
                distance = np.where(label == 1, -self.sign, self.sign) * (scores - (cut.cutoff or 0))
            is_wrong, sureness = is_wrong | own, np.where(own, np.maximum(sureness, distance), sureness)
        return is_wrong, sureness

    def _of_one_class(self, chunk: Chunk) -> tuple[BoolArray, FloatArray]:
        """With scores, it is as sure as its own class is ahead of the right one."""
        calls, rows = chunk.predictions[self.model], np.arange(len(chunk))
        is_wrong = (calls != chunk.label) & (chunk.label != PENDING) & (calls != ABSTAINED)
        if (scores := chunk.scores.get(self.model)) is None:
            return is_wrong, np.zeros(len(chunk))
        return is_wrong, self.sign * (scores[calls, rows].astype(float) - scores[chunk.label, rows])

    def _flags(self, chunk: Chunk, scores: FloatArray, cut: CutInfo) -> BoolArray:
        if cut.flags == "as_logged":
            return chunk.flagged[cut.threshold] == 1
        if cut.cutoff is None:
            return np.full(len(scores), cut.flags == "all")
        # In the scores' own precision, so that a float32 0.3 is not above a cut of 0.3.
        beyond = self.sign * (scores - scores.dtype.type(cut.cutoff))
        return beyond >= 0 if self.flags_on_cut else beyond > 0


@dataclass
class _Wanted:
    """The rows to look among: those with these slices' codes, on these days, and in the last segment."""

    codes: dict[str, int]
    days: range | None = None
    segments: Sequence[Segment] = ()
    features: dict[str, Feature] | None = None

    @classmethod
    def of_slice(cls, spec: Spec, inputs: Inputs, key: str | None) -> "_Wanted":
        """`key` is as in the results: region=west, race=a & sex=b, or a period such as at=2026-03."""
        wanted, values = cls({}), inputs.tables[str(spec.headline.dataset)].slice_values
        time = spec.time.column if spec.time else None
        columns = {fold(column): column for column in (*values, *filter(None, [time]))}
        starts = "|".join(map(re.escape, columns.values()))
        for part in re.split(rf"{CROSS}(?=(?:{starts})\s*=)", str(key), flags=re.IGNORECASE) if key else ():
            name, _, value = part.partition("=")
            if (column := columns.get(fold(name))) is None:
                mend = f"Write column=value, for one of {listed(columns.values())}."
                raise InputError(
                    Problem(f"{quoted(part)} is no slice", mend if columns else "Add its column to `slices`.")
                )
            if column == time:
                if not (span := read_period(value)):
                    raise InputError(
                        Problem(f"{quoted(value)} is not a period", "Write one such as 2026-03.")
                    )
                wanted.days = range((span.start - EPOCH).days, (span.end - EPOCH).days + 1)
            elif value_key(value) in (keys := list(map(value_key, values[column]))):
                wanted.codes[column] = keys.index(value_key(value))
            else:
                message = f"no row has {quoted(value)} in column {quoted(column)}"
                raise InputError(Problem(message, choices(value, values[column])))
        return wanted

    def __call__(self, chunk: Chunk) -> BoolArray:
        is_wanted = np.ones(len(chunk), bool) if chunk.weight is None else chunk.weight > 0
        for column, code in self.codes.items():
            is_wanted &= chunk.slices[column] == code
        if self.days and chunk.day is not None:
            is_wanted &= (chunk.day >= self.days.start) & (chunk.day < self.days.stop)
        for segment in self.segments:
            is_met = meets(chunk, segment.conditions, self.features or {})
            is_wanted &= is_met if segment is self.segments[-1] else ~is_met
        return is_wanted


def _up_to_segment(results: Results, wanted: str | int) -> list[Segment]:
    """The segment with that name or number, after those whose rows it leaves out."""
    for number, segment in enumerate(results.segments, 1):
        if fold(str(wanted)) in (str(number), fold(segment.name)):
            return results.segments[:number]
    names = listed(segment.name for segment in results.segments)
    mend = f"Choose from {names}, or give its number." if names else "None was found among the `features`."
    raise InputError(Problem(f"there is no segment {quoted(wanted)}", mend))


def _worst_in(judge: _Judge, wanted: _Wanted, top: int, chunk: Chunk) -> tuple[IntArray, FloatArray]:
    is_wrong, sureness = judge(chunk)
    rows = np.flatnonzero(is_wrong & wanted(chunk))
    rows = rows[np.argsort(-sureness[rows], kind="stable")[:top]]
    return rows, sureness[rows]


def _as_frame(cells: dict[int, dict[str, Any]], header: list[str]) -> "pd.DataFrame":
    """Indexed by the rows' numbers in the data. Text that is all plain numbers becomes numbers."""
    import pandas as pd

    frame = pd.DataFrame(list(cells.values()), pd.Index(list(cells), dtype=int, name="row"))
    frame = frame.reindex(columns=list(dict.fromkeys([*header, *frame.columns])))
    for name, column in frame.items():
        texts = column.dropna().tolist()
        is_plain = all(isinstance(text, str) and re.fullmatch(_PLAIN_NUMBER, text) for text in texts)
        if is_plain and any(texts):
            frame[name] = pd.to_numeric(column)
    return frame
