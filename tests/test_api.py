"""`evaluate`, `build` and `load`."""

import pickle
import subprocess
import sys

import pandas as pd
import pyarrow
import pytest

import reportgen

SPEC = {"label": "outcome", "positive_class": "fraud", "models": {"detector": "p"}}


def value(results, metric):
    return results.metrics.query("metric == @metric").value.item()


def test_evaluate_takes_a_dict_and_a_frame(project):
    results = reportgen.evaluate(SPEC, data={"test": pd.read_csv("fraud.csv")})

    assert isinstance(results, reportgen.Results)
    assert value(results, "sensitivity") == 8 / 10
    assert value(results, "precision") == 8 / 11


def test_a_dask_frame_needs_no_scheduler(project):
    dask_frames = pytest.importorskip("dask.dataframe")
    frame = dask_frames.from_pandas(pd.read_csv("fraud.csv"), npartitions=3)

    assert value(reportgen.evaluate("fraud.yaml", data={"test": frame}), "precision") == 8 / 11


def test_load_gives_the_same_results_again(project, drawn, monkeypatch):
    project.spec(more="history: true\n")
    evaluated = reportgen.evaluate("fraud.yaml")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    built, skipped = reportgen.build("fraud.yaml"), reportgen.build("fraud.yaml")
    loaded = reportgen.load("out/fraud/results.json")

    assert len(drawn) == 1
    assert evaluated == built == skipped == loaded == pickle.loads(pickle.dumps(loaded))
    pd.testing.assert_frame_equal(loaded.metrics, evaluated.metrics)
    assert loaded != reportgen.evaluate("fraud.yaml", data={"test": project.data("other.csv", caught=7)})


def test_a_changed_frame_is_never_skipped(project, drawn):
    for spec in ("fraud.yaml", {**SPEC, "name": "inline"}):
        for caught in (8, 3):
            reportgen.build(spec, "site", {"test": pd.read_csv(project.data("day.csv", caught))}, pdf=False)

    assert [value(results, "tp") for results in drawn] == [8, 3, 8, 3]
    assert "inline/index.html" in project.read("site/index.html")


def test_building_a_dict_needs_a_name(project, drawn):
    with pytest.raises(reportgen.InputError, match="needs a name"):
        reportgen.build(SPEC, data={"test": "fraud.csv"})
    assert not (project.folder / "out").exists()


def test_a_failed_build_raises_and_shows_on_the_index(project, drawn):
    with pytest.raises(reportgen.InputError, match=r"absent\.csv"):
        reportgen.build("fraud.yaml", data={"test": "absent.csv"})
    assert "1 failed build" in project.read("out/index.html")


def test_a_notebook_shows_the_summary(project):
    results = reportgen.evaluate("fraud.yaml")

    for shown in (results._repr_html_(), results._repr_markdown_()):
        assert "Card fraud" in shown
        assert "charlatan" in shown.lower()


def test_charts_are_altair_charts_of_the_results(project):
    charts = reportgen.evaluate("fraud.yaml").charts

    assert "roc" in list(charts)
    assert charts["roc"].properties(title="Mine").to_dict()["title"] == "Mine"


def test_a_dict_of_arrays_and_an_arrow_table_are_data(project):
    frame = pd.read_csv("fraud.csv")

    for given in ({name: frame[name].to_numpy() for name in frame}, pyarrow.table(frame)):
        assert value(reportgen.evaluate(SPEC, {"test": given}), "precision") == 8 / 11


def test_a_script_needs_no_main_guard(project):
    script = project.write(
        "script.py", "import reportgen\nprint(reportgen.build('fraud.yaml', pdf=False, figures='svg').title)"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)

    assert (ran.stdout, ran.stderr) == ("Card fraud\n", "")
    assert "<svg" in project.read("out/fraud/index.html")
    assert "<svg" in project.read("out/fraud/figures/roc.svg")


def test_a_frame_in_a_dict_may_have_a_role(project):
    datasets = {"fit": {"path": pd.read_csv("fraud.csv"), "role": "train"}}
    results = reportgen.evaluate({**SPEC, "datasets": datasets})

    assert (results.datasets[0].role, value(results, "tp")) == ("train", 8)
    assert "legit" not in results.spec


@pytest.mark.parametrize("function", [reportgen.evaluate, reportgen.build])
def test_arguments_of_the_wrong_kind_are_explained(project, function):
    frame = pd.read_csv("fraud.csv")

    with pytest.raises(reportgen.InputError, match="of type DataFrame"):
        function(frame)
    with pytest.raises(reportgen.InputError, match="must name its datasets"):
        function("fraud.yaml", data=frame)
    with pytest.raises(reportgen.InputError, match="is a Series"):
        function("fraud.yaml", data={"test": frame.p})


def test_a_history_that_has_no_name_to_be_found_by_is_not_ignored_in_silence(project):
    with pytest.warns(UserWarning, match="kept under the spec's name"):
        reportgen.evaluate(SPEC | {"history": True}, {"test": "fraud.csv"})


def test_a_fact_may_be_a_list(project):
    project.spec(more="about:\n  Limitations:\n    - Cards only\n    - No refunds\n")

    assert reportgen.evaluate("fraud.yaml").about == {"Limitations": "Cards only; No refunds"}


def test_assert_passed_names_only_the_checks_that_block(project):
    checks = [
        {"name": "Catches fraud", "metric": "sensitivity", "min": 0.99, "note": "Ask the risk team"},
        {"name": "Stretch goal", "metric": "precision", "min": 0.99, "level": "warning"},
        {"name": "Spares the rest", "metric": "specificity", "min": 0.5},
    ]
    reportgen.evaluate(SPEC | {"checks": checks[1:]}, {"test": "fraud.csv"}).assert_passed()
    results = reportgen.evaluate(SPEC | {"checks": checks}, {"test": "fraud.csv"})

    with pytest.raises(AssertionError, match="1 of 3 checks did not pass") as raised:
        results.assert_passed()
    _, line = str(raised.value).splitlines()
    assert all(text in line for text in ("Catches fraud", results.checks[0].message, "Ask the risk team"))
    assert "80.0%" in line


def test_headline_metrics_are_flat_numbers_of_the_headline_alone(project):
    frame = pd.read_csv("fraud.csv").assign(other=0.0, half=["a", "b"] * 20)
    spec = SPEC | {
        "models": {"detector": "p", "rival": "other"},
        "thresholds": [0.5, 0.8],
        "slices": ["half"],
    }
    figures = reportgen.evaluate(
        spec | {"headline": {"model": "detector"}}, {"test": frame}
    ).headline_metrics()

    assert (figures["sensitivity"], figures["precision"], figures["tp"]) == (8 / 10, 8 / 11, 8)
    assert figures["precision_lower"] < 8 / 11 < figures["precision_upper"]
    assert all(key.isidentifier() and type(value) is float for key, value in figures.items())
