"""The two numbers that turn one model's scores into another's."""

from reportgen.results.rows import Record


class Recalibration(Record):
    """The probability of `model` is 1 / (1 + exp(-(intercept + slope * x))), for x from `source`'s score."""

    model: str
    source: str
    fitted_on: str
    # x is the score's logit if it is a probability, and otherwise the score itself.
    is_on_logit: bool
    intercept: float
    slope: float
    # Where the fitted rows have scores of exactly 0 or 1: the limits that scores are first kept within.
    floor: float | None = None
    ceiling: float | None = None
