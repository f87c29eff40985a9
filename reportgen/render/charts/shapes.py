"""What is sent to be drawn. Places are pixels from the top left corner."""

from dataclasses import dataclass, field

# Two charts fill the width of a sheet of paper, and one that of a phone.
WIDTH, HEIGHT = 330, 204
LEFT, RIGHT, TOP, BOTTOM = 40, 316, 24, 172

Point = tuple[float, float]
Marks = list[dict[str, object]]


@dataclass
class Shapes:
    x_title: str
    y_title: str
    x_places: list[float]
    x_labels: list[str]
    y_places: list[float]
    y_labels: list[str]
    bands: Marks = field(default_factory=list)
    lines: Marks = field(default_factory=list)
    dots: Marks = field(default_factory=list)
