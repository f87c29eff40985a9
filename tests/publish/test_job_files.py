"""What a command tells of its checks: on the terminal, in `--summary` and in `--junit`."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

pytestmark = pytest.mark.usefixtures("drawn")

CHECKS = """\
checks:
  - {name: Catches fraud, metric: sensitivity, min: 0.75, judge: estimate, note: "Ask <risk> & ops\\e[0m"}
  - {metric: specificity, min: 0.5}
  - {name: Stretch goal, metric: precision, min: 0.99, level: warning}
"""


@pytest.fixture
def site(project):
    """Three specs that pass, and then one that fails."""
    for name in "abc":
        project.spec(f"specs/{name}.yaml", CHECKS, title=f"Fine {name}", data="../fraud.csv")
    project.spec("specs/z.yaml", CHECKS, title="Broken", data=project.data("bad.csv", caught=2))
    return project


def test_a_failure_comes_first_and_a_report_that_passed_takes_a_line(site):
    for _ in ("built", "skipped"):
        ran = site.run("build", "--summary", "job.md")
        heading, _, failure, *rest = site.read("job.md").splitlines()

        assert ran.status == 1
        assert ran.out.startswith("z: Broken  FAIL (1 check failed, 1 check with a warning, 1 check passed)")
        assert heading == "## Fail: Broken (z)"
        assert re.match(r"- \*\*Failed:\*\* .*20\.0%.* Note: Ask \\<risk\\> \\& ops", failure)
        assert [line[:22] for line in rest[-3:]] == [f"- **Pass:** Fine {name} ({name})" for name in "abc"]


def test_the_mail_says_what_is_new_and_a_standing_warning_sends_none(project):
    project.spec(more="history: true\n" + CHECKS)
    mails = []
    for day, caught in enumerate([8, 9, 3, 2], 1):
        project.data(caught=caught)
        mails.append(project.run("build", "fraud.yaml", "--quiet", "--as-of", f"2026-03-0{day}").err)

    assert [re.findall(r"^  (\w+(?: \(\w+\))?):", mail, re.MULTILINE)[:1] for mail in mails] == [
        ["Warning"],
        [],
        ["Failed (new)"],
        ["Failed (standing)"],
    ]
    assert "Catches fraud" in mails[2]
    assert "Note: Ask <risk> & ops" in mails[2]


@pytest.mark.parametrize(
    ("check", "has_clue"),
    [
        ("{metric: roc_auc, min: 0.99}", True),
        ("{metric: roc_auc, slice: shop=*, min: 0.99}", False),
        ("{metric: rows, min: 1000000}", False),
    ],
)
def test_only_findings_that_bear_on_the_failure_are_told(project, check, has_clue):
    random = np.random.default_rng(0)
    is_fraud, region = random.random(4000) < 0.3, random.choice(["east", "north", "south", "west"], 4000)
    frame = {
        "outcome": np.where(is_fraud, "fraud", "legit"),
        "p": expit(2 * is_fraud * (region != "west") + random.normal(size=4000) - 1.5),
        "region": region,
        "shop": random.choice(["a", "b"], 4000),
    }
    pd.DataFrame(frame).to_csv("fraud.csv", index=False)
    project.spec(more=f"slices: [region, shop]\nchecks: [{check}]\n")
    mail = project.run("build", "fraud.yaml", "--quiet", "--summary", "job.md").err

    for told in (mail, project.read("job.md"), project.run("build", "fraud.yaml").out):
        assert ("west" in told, "Clue: " in told) == (has_clue, has_clue)


def test_junit_has_a_case_for_each_check_and_an_error_for_a_failed_build(site):
    site.spec("specs/d.yaml", data=site.write("secret.csv", "outcome,p\nfraud,private\n"))
    for _ in ("built", "skipped"):
        assert site.run("build", "--junit", "ci/junit.xml").status == 2
        root = ElementTree.parse("ci/junit.xml").getroot()
        (failed,), (error,) = root.findall(".//testcase[failure]"), root.findall(".//error")

        assert [root.get(key) for key in ("tests", "failures", "errors")] == ["13", "1", "1"]
        assert failed.attrib == {"classname": "z", "name": "Catches fraud"}
        assert "20.0%" in failed[0].get("message")
        assert "Ask <risk> & ops" in failed[0].text
        assert "secret.csv:2" in error.get("message")
        assert "private" not in site.read("ci/junit.xml")
        assert root[0][1].get("name") == "specificity >= 0.5 (detector, test, 0.5)"


@pytest.mark.parametrize("slip", [["--data", "test=absent.csv"], ["--data", "slip"], ["--as-of", "soon"]])
def test_neither_file_gives_the_verdict_of_an_earlier_build(project, slip):
    project.spec(more=CHECKS)
    files = ["--summary", "job.md", "--junit", "junit.xml"]
    project.run("build", "fraud.yaml", *files)
    assert "Pass" in project.read("job.md")

    assert project.run("build", "fraud.yaml", *files, *slip).status == 2
    assert project.read("job.md").startswith("## Not built: ")
    assert "Pass" not in project.read("job.md")
    assert ElementTree.parse("junit.xml").getroot().attrib.items() >= {("tests", "1"), ("errors", "1")}


def test_checks_that_differ_only_in_their_judge_each_stand(project):
    bound = "metric: sensitivity, min: 0.75"
    project.spec(more=f"history: true\nchecks: [{{{bound}, level: warning}}, {{{bound}, judge: estimate}}]\n")
    mails = []
    for day, caught in enumerate([8, 9], 1):
        project.data(caught=caught)
        mails.append(project.run("build", "fraud.yaml", "--quiet", "--as-of", f"2026-03-0{day}").err)

    assert "Warning" in mails[0]
    assert mails[1] == ""
