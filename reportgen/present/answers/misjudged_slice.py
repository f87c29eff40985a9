"""For the words on `misjudged_slice`."""

from reportgen.present.answers.slice_view import SliceView
from reportgen.present.results_view import side


class View(SliceView):
    @property
    def observed(self) -> float:
        return self.info.class_weights[1]

    @property
    def expected(self) -> float | None:
        """A ratio of 0 does not tell how many were expected."""
        return self.observed / self.own.value if self.own.value else None

    @property
    def is_off_itself(self) -> bool:
        """Whether its ratio is clearly not 1, and is further from 1 than the rest's is the other way."""
        product = (self.own.value or 0) * (self.rest.value or 0)
        if self.finding.details["understated"]:
            return side(self.own, 1) == "above" and product >= 1
        return side(self.own, 1) == "below" and product <= 1
