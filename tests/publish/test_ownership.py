"""A build replaces only what the same spec wrote, and never a user's file."""

import getpass
import gzip
import shutil

import pandas as pd
import pytest

import reportgen

pytestmark = pytest.mark.usefixtures("drawn")


def title(out):
    return reportgen.load(out / "fraud/results.json").title


@pytest.fixture
def rival(project):
    project.data("other/fraud.csv", caught=2)
    return project.spec("other/fraud.yaml", title="Rival")


def test_two_specs_with_one_name_in_one_command(project, rival):
    project.spec("third.yaml")
    ran = project.run("build", "fraud.yaml", rival, "third.yaml")

    assert ran.status == 2
    assert "`name`" in ran.err
    assert [path.parent.name for path in project.folder.glob("out/*/results.json")] == ["third"]


def test_names_that_differ_only_in_letter_case_clash(project):
    project.spec("other.yaml", more="name: FRAUD\n")

    assert project.run("validate", "fraud.yaml", "other.yaml").status == 2


def test_a_newcomer_does_not_stop_the_owner(project, rival):
    project.run("build", "fraud.yaml")
    project.spec(title="Edited")

    assert project.run("build", rival, "fraud.yaml").status == 2
    assert title(project.folder / "out") == "Edited"


@pytest.mark.parametrize("rival_title", ["Rival", "Card fraud"])
def test_two_specs_with_one_name_across_commands(project, rival, rival_title):
    project.spec(rival, title=rival_title)
    project.run("build", "fraud.yaml")
    before = project.snapshot("out")
    ran = project.run("build", rival, "--force")

    assert ran.status == 2
    assert "`name`" in ran.err
    assert project.snapshot("out") == before


def test_a_dict_does_not_replace_the_report_of_a_file(project):
    project.run("build", "fraud.yaml")

    with pytest.raises(reportgen.InputError, match="another spec"):
        reportgen.build(
            {"name": "fraud", "datasets": {"a": {"counts": {"tp": 1, "fp": 1, "fn": 1, "tn": 1}}}}
        )


@pytest.mark.parametrize("loss", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_a_report_without_its_manifest_yields_only_to_the_spec_that_it_quotes(project, rival, loss):
    project.run("build", "fraud.yaml", "--no-pdf")
    loss(project.folder / "out/fraud/.reportgen.json")
    project.write("out/fraud/report.pdf", "signed")

    assert project.run("build", rival, "--no-pdf").status == 2
    assert project.run("build", "fraud.yaml", "--no-pdf").status == 0
    assert project.read("out/fraud/report.pdf") == "signed"


def test_another_spec_cannot_add_to_a_history(project):
    project.spec(more="history: true\n")
    project.spec("second.yaml", more="history: true\nname: fraud\n", title="Rival")
    project.run("build", "fraud.yaml")
    before = project.snapshot("history")

    assert project.run("build", "second.yaml", "--out", "elsewhere").status == 2
    assert project.snapshot("history") == before


def test_a_copied_project_with_an_edited_spec_owns_its_report_and_history(project, monkeypatch):
    project.spec(more="history: true\n")
    project.run("build", "fraud.yaml")
    project.folder = shutil.copytree(project.folder, project.folder.parent / "deeper/copy")
    monkeypatch.chdir(project.folder)
    project.spec(more="history: true\nthresholds: [0.8]\n", title="Edited")

    assert project.run("build", "fraud.yaml").status == 0
    assert len(reportgen.load("out/fraud/results.json").history) == 2


def test_a_moved_project_owns_a_report_that_stayed_behind(project, tmp_path, monkeypatch):
    project.run("build", "fraud.yaml", "--out", tmp_path / "www")
    project.folder = project.folder.rename(tmp_path / "moved")
    monkeypatch.chdir(project.folder)
    project.data(caught=5)

    assert project.run("build", "fraud.yaml", "--out", tmp_path / "www").status == 0


@pytest.mark.parametrize(
    ("edit", "caught", "status"),
    [
        (("Card fraud", "Edited"), 8, 0),
        (("{detector: p}", "{detector: p, rival: p}"), 3, 0),
        (("200", "300"), 3, 0),
        (("Card fraud", "Rival"), 3, 2),
        (("detector", "other"), 8, 2),
        (("class: fraud", "class: legit"), 8, 2),
    ],
)
def test_an_edited_clone_owns_the_report_and_history_and_another_project_does_not(
    project, tmp_path, monkeypatch, edit, caught, status
):
    project.spec(more=f"history: {tmp_path}/runs\n")
    project.run("build", "fraud.yaml", "--out", tmp_path / "www")
    project.folder = shutil.copytree(project.folder, tmp_path / "clone")
    monkeypatch.chdir(project.folder)
    project.write("fraud.yaml", project.read("fraud.yaml").replace(*edit))
    project.data(caught=caught)

    assert project.run("build", "fraud.yaml", "--out", tmp_path / "www").status == status
    assert project.run("build", "fraud.yaml", "--out", "own").status == status


DICT = {"name": "fraud", "title": "Card fraud", "label": "outcome", "positive_class": "fraud"}
DICT |= {"models": {"detector": "p"}, "history": True, "bootstrap": {"resamples": 200}}


@pytest.mark.parametrize(("edit", "caught"), [({}, 3), ({"title": "Edited"}, 8), ({"thresholds": [0.8]}, 3)])
def test_a_dict_keeps_its_report_through_an_edit_or_new_data(project, edit, caught):
    reportgen.build(DICT, data={"test": pd.read_csv("fraud.csv")})
    built = reportgen.build(DICT | edit, data={"test": pd.read_csv(project.data(caught=caught))})

    assert reportgen.load("out/fraud/results.json") == built


@pytest.mark.parametrize("edit", [{"title": "Rival"}, {"models": {"other": "p"}}, {"label": "churned"}])
def test_an_unrelated_dict_takes_neither_report_nor_history(project, edit):
    reportgen.build(DICT, data={"test": "fraud.csv"})
    before = project.snapshot(".")
    data = {"test": pd.read_csv(project.data("../other.csv", caught=3)).eval("churned = outcome")}

    for out in ("out", "../elsewhere"):
        with pytest.raises(reportgen.InputError, match="another spec"):
            reportgen.build(DICT | edit, out, data)
    with pytest.warns(UserWarning, match="another spec"):
        assert len(reportgen.evaluate(DICT | edit, data).history) == 1
    assert project.snapshot(".") == before


def test_a_dict_that_is_saved_as_a_file_keeps_its_history(project):
    reportgen.build(DICT, data={"test": "fraud.csv"})
    project.spec(more="history: true\n")
    project.data(caught=3)

    assert len(reportgen.build("fraud.yaml").history) == 2


def test_a_rival_that_fails_does_not_mark_the_report_as_failed(project, rival):
    project.run("build", "fraud.yaml")

    assert project.run("build", rival, "--data", "test=absent.csv").status == 2
    assert "failed" not in project.read("out/index.html")


def test_nothing_stored_names_a_folder_or_the_user(project, tmp_path):
    data = project.data("private_folder/today.csv")
    spec = project.spec("private_folder/fraud.yaml", data=data, more=f"history: {tmp_path}/runs\n")
    project.run("build", spec, "--out", tmp_path / "www")
    data.unlink()
    project.run("build", spec, "--out", tmp_path / "www")
    files = project.snapshot("../www") | project.snapshot("../runs")
    stored = b"".join(gzip.decompress(files[name]) if name.endswith(".gz") else files[name] for name in files)

    assert b"today.csv" in stored
    for secret in ("private_folder", tmp_path.name, f"/{getpass.getuser()}/"):
        assert secret.encode() not in stored


def test_users_files_in_a_report_survive(project):
    project.run("build", "fraud.yaml")
    theirs = {"notes.txt": "signed", ".hidden": "x", "scans/page 1.txt": "y"}
    for name, text in theirs.items():
        project.write(f"out/fraud/{name}", text)
    (project.folder / "out/fraud/link").symlink_to("nowhere")
    folder = (project.folder / "out/fraud").stat()

    assert project.run("build", "fraud.yaml", "--no-pdf").status == 0
    assert {name: project.read(f"out/fraud/{name}") for name in theirs} == theirs
    assert (project.folder / "out/fraud/link").is_symlink()
    assert not (project.folder / "out/fraud/report.pdf").exists()
    assert (project.folder / "out/fraud").stat().st_ino == folder.st_ino


def test_a_users_own_pdf_is_neither_deleted_nor_overwritten(project):
    project.run("build", "fraud.yaml", "--no-pdf")
    project.write("out/fraud/report.pdf", "signed")

    assert project.run("build", "fraud.yaml", "--no-pdf", "--force").status == 0
    assert project.run("build", "fraud.yaml").status == 2
    assert project.read("out/fraud/report.pdf") == "signed"


@pytest.mark.parametrize(
    "theirs", ["index.html", "fraud", "fraud/metrics.csv", "fraud/index.html", ".reportgen"]
)
def test_out_dot_overwrites_nothing(project, theirs):
    project.write(theirs, "mine")
    before = project.snapshot(".")
    ran = project.run("build", "fraud.yaml", "--out", ".")

    assert ran.status == 2
    assert theirs in ran.err
    assert project.snapshot(".").items() >= before.items()


def test_a_report_may_share_the_folder_of_its_spec(project):
    project.data("fraud/fraud.csv")
    project.spec("fraud/fraud.yaml")
    before = project.snapshot("fraud")

    for _ in range(2):
        assert project.run("build", "fraud/fraud.yaml", "--out", ".", "--force").status == 0
    assert project.snapshot("fraud").items() > before.items()


def test_a_link_does_not_lead_a_report_out_of_the_output_folder(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.folder / "out").mkdir()
    (project.folder / "out/fraud").symlink_to(tmp_path / "elsewhere")

    assert project.run("build", "fraud.yaml").status == 2
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize("name", ["../escape", "..", "index.html", ".reportgen", "a/b"])
def test_a_name_must_be_one_plain_folder(project, name):
    project.spec(more=f"name: {name}\n")
    before = project.snapshot("..")

    assert project.run("build", "fraud.yaml").status == 2
    assert project.snapshot("..") == before


def test_names_that_differ_only_in_case_clash_across_commands(project, drawn):
    project.run("build", "fraud.yaml")
    ran = project.run("build", project.spec("other.yaml", "name: Fraud\n", title="Other"))

    assert ran.status == 2
    assert 'another spec named "fraud"' in ran.err
