"""History keeps each distinct run, and any of them opens again without its data."""

import json

import pytest

import reportgen

DAY = 86_400


@pytest.fixture
def build(project, drawn, monkeypatch):
    project.spec(more="history: true\n")

    def on_day(day, caught):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day * DAY))
        project.data(caught=caught)
        return project.run("build", "fraud.yaml")

    return on_day


def runs(project):
    return sorted(project.folder.glob("history/fraud/*.json"))


def sensitivities(path):
    history = reportgen.load(path).history
    return [row.value for run in history for row in run.metrics if row.metric == "sensitivity"]


def test_a_run_is_kept_when_it_differs_from_the_one_before(project, build):
    for day, caught in enumerate([8, 8, 5, 8]):
        build(day, caught)

    assert [path.name for path in runs(project)] == [
        "00001-1970-01-01.json",
        "00002-1970-01-03.json",
        "00003-1970-01-04.json",
    ]
    assert sensitivities("out/fraud/results.json") == [0.8, 0.5, 0.8]


def test_runs_at_one_moment_or_with_the_clock_set_back_are_all_kept(project, build):
    for day, caught in [(5, 1), (5, 2), (3, 3)]:
        build(day, caught)

    assert sensitivities("out/fraud/results.json") == [0.1, 0.2, 0.3]


def test_a_new_title_is_not_a_new_run(project, build):
    build(0, 8)
    project.spec(more="history: true\n", title="Renamed")
    build(1, 8)

    assert len(runs(project)) == 1


def test_the_trend_has_prevalence_and_intervals(project, build):
    build(0, 8)
    (run,) = reportgen.load("out/fraud/results.json").history
    prevalence = next(row for row in run.metrics if row.metric == "prevalence")

    assert prevalence.lower < prevalence.value == 0.25 < prevalence.upper


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 1, "na', "damaged"), ('{"format": 99}', "newer")]
)
def test_an_unreadable_run_is_reported_every_time_and_left_untouched(project, build, content, cause):
    build(0, 8)
    build(1, 7)
    broken = runs(project)[-1]
    broken.write_text(content)

    for _ in range(2):
        ran = build(1, 6)
        assert ran.status == 0
        assert broken.name in ran.err
        assert cause in ran.err
    assert broken.read_text() == content
    assert sensitivities("out/fraud/results.json") == [0.8, 0.6]


def test_history_may_be_elsewhere_but_not_under_out(project, drawn):
    project.spec(more="history: ../runs\n")
    assert project.run("build", "fraud.yaml").status == 0
    assert len(list(project.folder.glob("../runs/fraud/*.json"))) == 1

    project.spec(more="history: out/runs\n")
    ran = project.run("build", "fraud.yaml")
    assert ran.status == 2
    assert ran.err.startswith("fraud.yaml:7: history")


def test_evaluate_and_validate_store_nothing(project, build):
    before = project.snapshot(".")
    reportgen.evaluate("fraud.yaml")

    assert project.run("validate", "fraud.yaml").status == 0
    assert project.snapshot(".") == before


def test_a_stored_run_is_drawn_as_it_was_and_beside_the_current_report(project, build):
    build(0, 8)
    build(1, 7)
    second = project.read("out/fraud/index.html")
    build(2, 6)
    current = project.snapshot("out/fraud")
    (project.folder / "fraud.csv").unlink()

    assert project.run("render", runs(project)[1]).status == 0
    assert project.read("out/fraud-1970-01-02-000000/index.html") == second
    assert project.snapshot("out/fraud") == current
    assert project.run("render", runs(project)[1], "--out", "then").status == 0
    assert project.read("then/fraud/index.html") == second


def test_render_in_place_keeps_the_results_and_their_owner(project, drawn, monkeypatch):
    project.run("build", "fraud.yaml", "--out", "site")
    stored = json.dumps(json.loads(project.read("site/fraud/results.json")) | {"from_a_later_release": 1})
    project.write("site/fraud/results.json", stored)
    (project.folder / "site/fraud/index.html").unlink()
    monkeypatch.chdir("site/fraud")

    assert project.run("render", "results.json").status == 0
    assert project.read("site/fraud/results.json") == stored
    assert (project.folder / "site/fraud/index.html").exists()
    rival = project.spec("rival.yaml", title="Rival", more="name: fraud\n")
    assert project.run("build", rival, "--out", project.folder / "site").status == 2


def test_a_stored_name_cannot_lead_out_of_the_output_folder(project, drawn):
    project.run("build", "fraud.yaml")
    project.write(
        "sent.json", json.dumps(json.loads(project.read("out/fraud/results.json")) | {"name": "../x"})
    )

    assert project.run("render", "sent.json", "--out", "site").status == 0
    assert (project.folder / "site/report/index.html").exists()
