"""One model's output, as it was found in the file."""

from dataclasses import dataclass, field
from typing import Any

from reportgen.first_spec.columns import SampledColumn
from reportgen.spec.names import listed, quoted
from reportgen.stats.arrays import FloatArray


@dataclass(eq=False)
class Output:
    """One model, as the spec will describe it."""

    name: str
    keys: dict[str, Any]
    columns: list[SampledColumn]
    # (row, class) in the order of `classes`, or (row,) for a single score.
    scores: FloatArray | None = None
    classes: list[str] = field(default_factory=list)
    # Where such scores are cut by convention.
    usual_cut: float | None = None
    # A column of predicted classes that follows from the scores.
    calls: SampledColumn | None = None
    # One that may be a mere feature never takes the headline from one that is not.
    is_sure: bool = True

    @property
    def ranking(self) -> FloatArray | None:
        """With two classes, one number that orders the rows."""
        if self.scores is None or self.scores.ndim == 1:
            return self.scores
        return self.scores[:, 1] - self.scores[:, 0] if len(self.classes) == 2 else None


def each_or_all(columns: list[SampledColumn]) -> dict[str, list[SampledColumn]]:
    everything = {f"all of {listed((column.name for column in columns), 5)}": columns}
    each = {quoted(column.name): [column] for column in columns}
    return everything | each if len(columns) > 1 else each
