"""The parts of the features' range in which the model was found to fail."""

from reportgen.results.rows import Record, Row


class Condition(Record):
    """A column has one of `values`, or lies above one bound and up to the other. Dates are in ISO 8601."""

    column: str
    values: list[str] | None = None
    above: float | str | None = None
    up_to: float | str | None = None
    # The values that are not among `values`, where they are the shorter list. Rare ones are `(small)`.
    other_than: list[str] | None = None

    @property
    def words(self) -> str:
        if self.other_than:
            return f"{self.column} other than {' or '.join(self.other_than)}"
        if self.values is not None:
            return f"{self.column} = {' or '.join(self.values)}"
        bounds = [
            f"{word} {bound if isinstance(bound, str) else repr(bound).removesuffix('.0')}"
            for word, bound in (
                ("after" if isinstance(self.above, str) else "above", self.above),
                ("up to", self.up_to),
            )
            if bound is not None
        ]
        return f"{self.column} {', '.join(bounds)}"


class Segment(Record):
    """The rows that meet the conditions and are in no earlier segment."""

    name: str
    conditions: list[Condition]
    # All its labelled rows, and those that the search did not see. The figures are of the latter.
    rows: int
    held_out_rows: int
    # The headline model there, and outside every segment.
    own: Row
    rest: Row
    # What the scores that it has there would give, were they as good as elsewhere.
    promised: float


class SegmentSearch(Record):
    """Where weak segments were looked for."""

    columns: list[str]
    # By column, why `features: all` left it out.
    skipped: dict[str, str] = {}
    metric: str
    # How far a segment must fall short to be named.
    margin: float
    # The most by which any segment with 10% to 90% of the cases can fall short. None if there are too few.
    most_shortfall: float | None = None
