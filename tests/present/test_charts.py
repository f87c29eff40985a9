"""The figures: their tables, their drawings, and the charts and files that users take away."""

import json
import math
import re
from io import BytesIO
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from PIL import Image
from pypdf import PdfReader
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen
from reportgen.present.charts.catalogue import PLOTS, Choice, id_of
from reportgen.present.charts.figures import Figures
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.placement import LINE_HEIGHT, text_width
from reportgen.present.charts.sketch import Frame, Sketch
from reportgen.present.charts.sliders import cut_text
from reportgen.present.colours import RED, model_colours
from reportgen.present.renderer import CHART_ENGINE, FIGURE_FORMATS
from reportgen.present.worker_process import borrowed
from tests.present import hard_cases
from tests.present.figure_cases import CASES, evaluated
from tests.present.hard_cases import HOSTILE, binary, scored


@pytest.fixture(scope="module")
def figures():
    with borrowed(CHART_ENGINE) as engine:
        yield lambda name: Figures(evaluated(name), engine)


def rows(figure, part, **fields):
    table = figure.canvas.sketch(figure.tag).table
    return [row for row in table if ({"part": part} | fields).items() <= row.items()]


def texts(figure):
    labels, key = figure.canvas.picture.labelling(figure.tag)
    return [label.text for label in labels] + [entry.name for entry in key]


def test_every_figure_is_drawn_by_some_case_and_is_valid_vega_lite(figures):
    seen, validated = set(), set()
    for name in ("review", "months", "folds", "four_classes", "six_labels", "unlabelled"):
        for id, figure in figures(name).all().items():
            seen.add(max((known for known in PLOTS if id.startswith(known)), key=len))
            if figure.canvas.plot.chart not in validated:
                validated.add(figure.canvas.plot.chart)
                assert evaluated(name).charts[id].to_dict(validate=True)["layer"]
    assert seen == set(PLOTS)


@pytest.mark.parametrize(("low", "high"), [(0.011, 1), (0.003, 0.3)])
def test_a_clamped_log_axis_has_no_ticks_from_outside_its_range(low, high):
    options = {"scale": "log", "x_title": "x", "y_title": "y", "low": low, "high": high}
    with borrowed(CHART_ENGINE) as engine:
        drawing = engine.submit("draw", Sketch("calibration", [], options, Frame())).result()
    labels = [re.search(r">(.*)%<", shape.markup) for shape in drawing.shapes if shape.role == "axis-label"]
    shares = {float(label[1].replace(",", "")) / 100 for label in labels}
    assert {0.02, 0.1} <= shares
    assert low <= min(shares) < max(shares) <= high


def test_the_areas_under_the_drawn_curves_are_scikit_learns(figures):
    frame = CASES["three_models"]()[1]["test"]
    actual, scores = frame.y == "fraud", frame.p1
    for id, x, y, metric in (
        ("roc", "fpr", "sensitivity", roc_auc_score),
        ("precision-recall", "sensitivity", "precision", average_precision_score),
    ):
        line = rows(figures("three_models").get(id), "line", name="model 1", tag="")
        area = sum((b[x] - a[x]) * (a[y] + b[y]) / 2 for a, b in pairwise(line))
        assert area == pytest.approx(metric(actual, scores), abs=0.005)


def test_a_cuts_dot_on_the_gains_chart_is_what_the_rows_give(figures):
    frame = CASES["mixed"]()[1]["march"]
    [dot] = rows(figures("mixed").get("gains", model="low", dataset="march"), "dot", name="many")
    caught = (frame.nsmallest(300, "risk").y == "fraud").sum()
    assert (dot["flagged"], dot["sensitivity"]) == pytest.approx((0.3, caught / 100))


@pytest.mark.parametrize(
    ("name", "id", "options"),
    [
        ("typical", "roc", {}),
        ("typical", "precision-recall", {}),
        ("typical", "calibration", {}),
        ("months", "periods", {"metric": "roc_auc"}),
        ("ten_shops", "groups", {"metric": "fnr", "column": "shop"}),
    ],
)
def test_hover_values_lie_where_vega_draws_the_dots(figures, name, id, options):
    picture = figures(name).get(id, **options).canvas.picture
    dots = [
        picture.percent((float(found[1]) + picture.frame.left, float(found[2]) + picture.frame.top))
        for shape in picture.drawing.shapes
        if (found := re.search(r'stroke="white".*translate\((.*),(.*)\)', shape.markup))
    ]
    tips = [tip[:2] for series in picture.tips() for tip in series.tips]
    assert dots
    assert all(min(math.dist(dot, tip) for tip in tips) < 0.3 for dot in dots)


def box(label):
    (x, y), length = label.centre, text_width(label.text)
    x += {"left": length / 2, "right": -length / 2}.get(label.style, 0)
    across, down = (LINE_HEIGHT, length) if label.style == "turned" else (length, LINE_HEIGHT)
    return x - across / 2, y - down / 2, x + across / 2, y + down / 2


@pytest.mark.parametrize("name", ["review", "perfect", "long_names", "thirty_classes"])
def test_labels_stay_in_the_picture_and_clear_of_each_other(figures, name):
    for id, figure in figures(name).all().items():
        frame = figure.canvas.plot.frame
        boxes = [box(label) for label in figure.canvas.picture.labelling(figure.tag).labels]
        for left, top, right, low in boxes:
            assert min(left, top, frame.width - right, frame.height - low) >= 0, id
        for a, b in combinations(boxes, 2):
            assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 3, id


@pytest.mark.parametrize("name", ["three_models", "thirty_models"])
def test_each_drawn_model_is_named_and_has_a_colour_of_its_own(figures, name):
    colours = model_colours(evaluated(name))
    for id in ("roc", "precision-recall", "calibration", "net-benefit"):
        figure = figures(name).get(id)
        labels, key = figure.canvas.picture.labelling(figure.tag)
        named = {label.text: label.colour for label in labels} | {entry.name: entry.colour for entry in key}
        assert {"model 0", "model 1", "model 2"} <= set(figure.keys)
        assert [named[model] for model in figure.keys] == [colours[model] for model in figure.keys]
        assert len({named[model] for model in figure.keys}) == len(figure.keys) == min(len(colours), 10)
        assert ("(10 of 30 models)" in named) == (len(colours) == 30)


def test_a_further_model_adds_only_the_drawings_of_its_own_scores(press):
    few, many = (
        press.render(evaluated(name)).files["index.html"] for name in ("three_models", "thirty_models")
    )
    drawings = [len(re.findall(rb'<svg [^>]*width="330"', page)) for page in (few, many)]
    # The switch offers ten of the thirty, each with its histogram and its metrics by cut.
    assert drawings[1] - drawings[0] == 2 * (10 - 3)
    assert len(many) < 1_200_000


def test_formal_terms_reach_the_labels_and_the_hover_values(figures):
    words = []
    for figure in figures("formal").all().values():
        words += [*texts(figure), *map(str, figure.canvas.plot.options.values())]
        words += [tip[2] for series in figure.canvas.picture.tips() for tip in series.tips]
    assert "majority-class baseline" in words
    assert not re.search("charlatan|guessing|catch|caught|false alarm", " ".join(words), re.IGNORECASE)


def test_a_few_groups_are_all_named_and_of_many_the_failing_one_is(figures):
    for name, count in (("ten_shops", 10), ("two_hundred_shops", 200)):
        figure = figures(name).get("groups", metric="fnr", column="shop")
        frame = CASES[name]()[1]["test"].query("y == 'fraud'")
        missed = (frame.p0 <= 0.3).groupby(frame.shop).mean().to_dict()
        assert {dot["name"]: dot["value"] for dot in rows(figure, "dot")} == pytest.approx(missed)
        assert len(rows(figure, "interval")) == count
        assert [dot["name"] for dot in rows(figure, "dot", colour=RED)] == ["shop 7"]
        assert any(text.startswith("shop 7") for text in texts(figure))
        labels = {f"{shop} ({cases})" for shop, cases in frame.shop.value_counts().items()}
        assert (labels <= set(texts(figure))) == (count == 10)


def test_periods_show_gaps_thin_labels_bounds_and_verdicts(figures):
    figure = figures("months").get("periods", metric="roc_auc")
    frame = CASES["months"]()[1]["test"]
    aucs = {
        day[:7]: roc_auc_score(month.y == "fraud", month.p0) for day, month in frame.dropna().groupby("day")
    }
    line = {row["date"][:7]: row["value"] for row in rows(figure, "line")}
    assert line == pytest.approx(aucs | {"2026-05": None, "2026-10": None})
    assert [dot["date"][:7] for dot in rows(figure, "dot", hollow=True)] == ["2026-10"]
    assert [mark["date"][:7] for mark in rows(figure, "verdict", name="fail")] == [
        "2026-08",
        "2026-09",
        "2026-10",
    ]
    assert [level["value"] for level in rows(figure, "level", colour=RED)] == [0.8]
    [baseline] = rows(figure, "level", name="baseline")
    band = rows(figure, "band", name="baseline")[0]
    assert band["value"] < baseline["value"] < band["upper"]

    sensitivity = figures("months").get("periods", metric="sensitivity")
    [baseline], [bound] = rows(sensitivity, "level", name="baseline"), rows(sensitivity, "level", colour=RED)
    assert bound["value"] == pytest.approx(baseline["value"] - 0.1)
    assert not rows(figures("months").get("periods", metric="prevalence"), "verdict")
    drift = figures("months").get("periods", metric="psi")
    assert [level["value"] for level in rows(drift, "level", colour=RED)] == [0.25]


def test_a_year_of_days_has_dated_ticks_and_verdicts(figures):
    figure = figures("days").get("periods", metric="roc_auc")
    ticks = " ".join(
        shape.markup for shape in figure.canvas.picture.drawing.shapes if shape.role == "axis-label"
    )
    assert re.findall(r">([A-Z][a-z]{2}|20\d\d)<", ticks) == ["Apr", "2025", "Jul", "Oct", "Jan", "2026"]
    assert rows(figure, "verdict")
    worst = min(rows(figure, "line"), key=lambda row: row["value"])
    assert any(
        f": {worst['value']:.3f}" in tip[2] for series in figure.canvas.picture.tips() for tip in series.tips
    )


def test_a_periods_tenths_fill_it_and_an_empty_one_is_a_gap(figures):
    layers = rows(figures("months").get("period-tenths"), "layer")
    january = [row["upper"] - row["share"] for row in layers if row["date"].startswith("2026-01-01")]
    assert len(january) == 10
    assert sum(january) == pytest.approx(1, abs=1e-4)
    assert {row["date"][:10] for row in layers if row["share"] is None} == {"2026-06-01"}


@pytest.mark.parametrize(("positives", "scale"), [(700, "linear"), (40, "log")])
def test_calibration_has_a_log_scale_only_for_a_rare_class(positives, scale):
    spec, data = binary(scored(2000, positives, 3.5), bootstrap={"resamples": 200})
    figure = Figures(reportgen.evaluate(spec, data=data), None).get("calibration")
    assert figure.canvas.plot.options["scale"] == scale


def test_the_figure_beside_a_classs_dot_is_its_share_of_the_answers(figures):
    frame = hard_cases.CASES["four_classes"]()[1]["test"]
    answers = frame.filter(regex=r"^p\d").idxmax(axis=1)
    assert texts(figures("four_classes").get("class-sizes"))[:2] == [
        f"cat ({(frame.y == 'cat').mean():.1%})",
        f"{(answers == 'p0').mean():.1%}",
    ]


def test_each_fold_is_a_dot_around_the_mean(figures):
    figure, frame = figures("folds").get("folds"), CASES["folds"]()[1]["test"]
    aucs = sorted(roc_auc_score(fold.y == "fraud", fold.p0) for _, fold in frame.groupby("fold"))
    *folds, mean = (dot["value"] for dot in rows(figure, "dot", name="a"))
    assert (*folds, mean) == pytest.approx((*aucs, sum(aucs) / 5))


@pytest.mark.parametrize("cutoff", [0.5, 0.1 + 0.2, 0.0432639615, -3.25, 1200.0, 0.99999999, 0.0])
def test_a_cut_is_printed_exactly(cutoff):
    assert float(cut_text(cutoff).replace("−", "-").replace(",", "")) == cutoff


def test_ids_are_safe_and_distinct_whatever_the_columns_are_called():
    results, columns = evaluated("ten_shops"), ["../Age band", "age-band", "年齢", "性別", "region"]
    infos = [results.slices[0].model_copy(update={"column": column}) for column in columns]
    focus = Focus(results.model_copy(update={"slices": infos}), "model", "test")
    ids = [id_of(Choice("groups", "fpr", column), focus) for column in columns]
    assert len(set(ids)) == len(columns)
    assert all(re.fullmatch(r"[a-z0-9_-]+", id) for id in ids)
    assert ids[-1] == "groups-fpr-region"


def test_a_chart_has_its_labels_and_can_be_restyled_without_changing_the_next():
    charts = evaluated("three_models").charts
    restyled = charts["roc"].properties(width=600, title="Ours").configure_axis(labelFontSize=14)
    png = BytesIO()
    restyled.save(png, format="png")
    assert Image.open(png).width > 600
    assert charts["roc"].width < 600
    labels = {row["text"] for layer in charts["roc"].layer[3:] for row in layer.data.values}
    assert {"model 0", "model 1", "model 2", "charlatan", "guessing"} <= labels
    assert "roc" in charts
    assert "periods-roc_auc" not in charts
    with pytest.raises(KeyError, match="there are models, prevalence, roc"):
        charts["ROC"]


def test_every_format_of_an_exported_figure_carries_its_labels(press):
    results = evaluated("hard_labels")
    files = press.render(results, figures=FIGURE_FORMATS).files
    exported = {name for name in files if name.startswith("figures/")}
    assert exported == {f"figures/{id}.{format}" for id in results.charts for format in FIGURE_FORMATS}
    assert "charlatan" in ElementTree.fromstring(files["figures/models.svg"]).itertext()
    assert "charlatan" in PdfReader(BytesIO(files["figures/models.pdf"])).pages[0].extract_text()
    assert "vega-lite" in json.loads(files["figures/models.json"])["$schema"]
    assert Image.open(BytesIO(files["figures/prevalence.png"])).width > 1200


def test_names_stay_text_in_an_exported_figure(figures):
    svg = ElementTree.fromstring(figures("hostile").exported(["svg"])["figures/roc.svg"])
    assert any(f"2{HOSTILE}" in text for text in svg.itertext())
    assert {element.tag.partition("}")[2] for element in svg.iter()} <= {
        "svg",
        "g",
        "rect",
        "path",
        "line",
        "text",
    }
