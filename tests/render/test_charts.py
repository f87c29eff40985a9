from itertools import combinations

import pytest

from reportgen.render.charts import axes, drawing
from reportgen.render.charts.labels import LINE_HEIGHT
from reportgen.render.charts.layout import Plot
from reportgen.render.charts.shapes import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH
from reportgen.render.document import Document
from tests.render.hard_cases import evaluated


def test_the_chart_is_valid_vega_lite():
    assert len(drawing.chart().to_dict(validate=True)["layer"]) == 3


def test_a_line_is_cut_where_it_leaves_the_frame_and_keeps_its_corners():
    plot = Plot(axes.shares("x"), axes.shares("y"))
    plot.line([0, 0, 0, 0.5, 1], [0, 0.5, 1, 1, -1], "red")
    drawn = [(mark["x"], mark["y"]) for mark in plot.picture().shapes.lines]
    width = RIGHT - LEFT
    assert drawn == [(LEFT, BOTTOM), (LEFT, TOP), (LEFT + width / 2, TOP), (LEFT + width * 0.75, BOTTOM)]


@pytest.mark.parametrize(("low", "high"), [(0.012, 0.7), (1e-7, 1), (0.4, 0.45), (300, 850)])
def test_a_log_axis_has_enough_ticks_to_be_read(low, high):
    assert 2 <= len(axes.logarithmic("x", low, high).ticks) <= 6


def box(label):
    length = label.width * WIDTH / 100
    x, y = label.left * WIDTH / 100 + length / 2, label.top * HEIGHT / 100 + LINE_HEIGHT / 2
    across, down = (LINE_HEIGHT, length) if label.style == "turned" else (length, LINE_HEIGHT)
    return x - across / 2, y - down / 2, x + across / 2, y + down / 2


@pytest.mark.parametrize(
    "name", ["review", "perfect", "crowded", "long_names", "very_rare", "thirty_classes"]
)
def test_labels_stay_in_the_picture_and_clear_of_each_other(name):
    for figure in Document(evaluated(name)).figures:
        boxes = [box(label) for label in figure.picture.labels]
        assert all(
            left >= 0 and top >= 0 and right <= WIDTH and low <= HEIGHT for left, top, right, low in boxes
        )
        for a, b in combinations(boxes, 2):
            assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 3


def test_a_model_keeps_its_colour_and_is_always_named():
    document = Document(evaluated("crowded"))
    assert len(set(document.facts.colours.values())) == 6
    for figure in document.figures:
        if figure.id in ("roc", "precision-recall", "net-benefit"):
            named = dict(figure.picture.key) | {label.text: label.colour for label in figure.picture.labels}
            assert document.facts.colours.items() <= named.items()
