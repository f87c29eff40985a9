"""What makes a dataset's figures look other than they are: rows seen before, and selective labels."""

from typing import Literal

from reportgen.results.rows import Record, Row


class Overlap(Record):
    """Rows of a dataset that also trained the model, chose a cut or fitted a recalibration."""

    dataset: str
    # The dataset that has them too.
    source: str
    # What the two have in common: rows with the same label and scores, or clusters.
    by: Literal["rows", "clusters"]
    rows: int = 0
    # What the source was used for: to train, to choose these thresholds' cuts, or to fit these models.
    trained: bool = False
    thresholds: list[str] = []
    models: list[str] = []
    # The labelled rows that no source has, and the `slice` of their figures. None if too few to show.
    new_rows: int = 0
    new_slice: str | None = None

    def flatters(self, row: Row, is_ranking: bool = False) -> bool:
        """Whether it bears on that figure. A recalibration leaves the order of the scores as it was."""
        is_refitted = not is_ranking and (row.model in self.models or row.versus in self.models)
        return row.dataset == self.dataset and (
            self.trained or row.threshold in self.thresholds or is_refitted
        )


class SelectiveLabels(Record):
    """In this dataset, whether a row has a label depends on some model's output."""

    dataset: str
    # The rows that are set against the rest. With `called`, those for which it predicts `class_name`.
    among: Literal["flagged", "high_scores", "called", "confident"]
    class_name: str | None = None
    # Whose output that is, and at which threshold, where they are not the headline's.
    model: str | None = None
    threshold: str | None = None
    # The labelled share of those rows and of the rest: in the newest third of the periods, or in all.
    share: float
    rest_share: float
    is_recent: bool = False
    # The first day of the periods that are still filling up, and how many labels there count as pending.
    pending_from: str | None = None
    set_aside: int = 0
    # Whether the labels that are left still depend on the output.
    is_biased: bool
    # The metrics that the bias spares at the headline's cut, as their rows nearly all have a label.
    unbiased_metrics: list[str] = []
