"""How the features lie in a period, a stored run or a dataset: what later comparisons need of them."""

from reportgen.results.rows import Record


class FeatureBins(Record):
    """The numbers up to each edge, those above the last, and blanks; or some values, and all the others."""

    column: str
    edges: list[float] | None = None
    values: list[str] | None = None


class InputProfile(Record):
    """Sums by feature and bin. They add up over periods."""

    bins: list[FeatureBins]
    # The weight of all the rows, and how many independent rows of equal weight would tell as much.
    weights: list[list[float]]
    size: float
    # The headline model's AUC or, without scores for two classes, its balanced accuracy. None if undefined.
    figure: float | None = None
    # The weight of the rows behind that figure, and the sum of their influence on it.
    labelled: list[list[float]] = []
    influence: list[list[float]] = []
    # The variance of a sum of influence, for each unit of weight.
    variance: float = 0
