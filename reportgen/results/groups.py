"""The groups that figures are broken down by: slices and folds."""

from reportgen.results.rows import Record

SMALL = "(small)"
BLANK = "(blank)"
# What `versus` holds in `slice_differences` and `changes`, where it is not a slice.
REST = "rest"
BASELINE = "baseline"
PREVIOUS = "previous"


class SliceInfo(Record):
    dataset: str
    column: str
    value: str
    rows: int
    class_rows: list[int]
    class_weights: list[float] = []
    # How many values too small to show it holds: as `(small)`, or beside its own if they are too few even so.
    pooled: int = 0
    # Rows taken from other slices, since subtracting another breakdown would have left them alone.
    moved: int = 0
    # Whether `slice_differences` sets the column's other slices against this one.
    is_reference: bool = False
    # For a cell of a cross, such as `race & sex`: each column's value. `value` joins them.
    crossed: dict[str, str] = {}
    # What the headline model's AUC would be here, if a score meant the same as in the whole dataset.
    promised_auc: float | None = None

    @property
    def key(self) -> str:
        if not self.crossed:
            return f"{self.column}={self.value}"
        return " & ".join(f"{column}={value}" for column, value in self.crossed.items())


class Folds(Record):
    """How a dataset was cross-validated."""

    dataset: str
    # In one repeat.
    folds: int
    repeats: int
    cases: int
    # The `slice` of each fold's rows in `metrics`. Empty if the folds are too small to show.
    keys: list[str] = []
    # The metrics that some fold is too small for: their `fold_means` are of all folds' rows together.
    pooled_metrics: list[str] = []
