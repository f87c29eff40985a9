"""The manual: its specs and snippets run, its links lead somewhere, and its tables follow the code.

A block marked `yaml` is a whole spec and one marked `python` a whole script. `yml` and `py` mark fragments.
"""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pydantic import TypeAdapter
from typer.main import get_command

from reportgen.cli import app
from reportgen.results import Results
from reportgen.results.rows import Row
from reportgen.spec import limits
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.datasets import Dataset
from reportgen.spec.keys.section import SpecSection
from reportgen.spec.keys.thresholds import Threshold
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.load import load_spec

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(language):
    return [
        pytest.param(token.content, id=f"{page.name}:{token.map[0] + 1}")
        for page in PAGES
        for token in tokens(page)
        if token.type == "fence" and token.info == language
    ]


def section(page, heading):
    return (ROOT / "docs" / page).read_text("utf-8").split(f"# {heading}\n")[1].split("\n#")[0]


def first_column(text):
    """The code spans in the first column of every table."""
    return re.findall(r"`([^`]+)`", " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)))


def anchors(page):
    parsed = tokens(page)
    headings = [parsed[i + 1].content for i, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def write_data_for(file):
    """Synthetic rows for every file that a binary spec names, on which its models do well."""
    spec, generator, rows = load_spec(file).spec, np.random.default_rng(0), np.arange(1200)
    is_positive = rows % 4 == 0
    for dataset in spec.datasets.values():
        frame = pd.DataFrame({spec.label: np.where(is_positive, spec.positive_class, "other")})
        for model in spec.models.values():
            frame[model.score] = 0.7 * is_positive + 0.3 * generator.random(len(frame))
        for column, slicing in spec.slice_columns.items():
            values = (
                [slicing.bands[0] - 1, *slicing.bands]
                if slicing.bands
                else [slicing.reference or "east", "west"]
            )
            frame[column] = generator.choice(values, len(frame))
        if spec.time and spec.time.column:
            frame[spec.time.column] = pd.Timestamp("2026-01-01") + pd.to_timedelta(rows // 4, "D")
        if folds := spec.cross_validation:
            cases = rows % 600 if folds.repeat else rows
            columns = {folds.fold: cases % 5, folds.repeat: rows // 600, folds.case: cases}
            frame = frame.assign(**{name: values for name, values in columns.items() if name})
        frame.to_csv(dataset.path, index=False)


@pytest.mark.parametrize("text", blocks("yaml"))
def test_a_spec_builds(project, drawn, text):
    write_data_for(project.write("manual.yaml", text))
    ran = project.run("build", "manual.yaml")

    assert (ran.status in (0, 1), ran.err, len(drawn)) == (True, "", 1)


@pytest.mark.parametrize("text", blocks("python"))
def test_a_snippet_runs(project, drawn, text):
    assert "reportgen" in runpy.run_path(project.write("snippet.py", text), run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    spans = [span for token in tokens(page) for span in token.children or ()]
    links = [span.attrs.get("href") or span.attrs.get("src") for span in spans]
    links += re.findall(r'<img src="([^"]+)"', page.read_text("utf-8"))
    for link in filter(None, links):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link:
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize(
    ("heading", "record", "in_prose"),
    [
        ("Top-level keys", Spec, []),
        ("Datasets", Dataset, []),
        ("Thresholds", Threshold, ["name", "chosen_on", "confidence"]),
        ("Checks", Check, []),
    ],
)
def test_the_tables_of_spec_keys_are_whole(heading, record, in_prose):
    listed = [span.partition(":")[0] for span in first_column(section("spec.md", heading))]

    assert sorted([*listed, *in_prose]) == sorted(record.key_names())


def test_the_keys_without_a_table_are_named():
    words = set(re.findall(r"\w+", (ROOT / "docs/spec.md").read_text("utf-8")))

    assert {key for record in SpecSection.__subclasses__() for key in record.key_names()} <= words


def test_the_limits_are_those_of_the_code():
    table = "".join(re.findall(r"^\|.*", section("inputs.md", "Limits"), re.MULTILINE))
    names = {name for name in vars(limits) if name.isupper()} - {"CHUNK_ROWS"}
    in_code = {f"{getattr(limits, name):,}" for name in names}

    assert set(re.findall(r"\d[\d,]*\d", table)) == in_code


@pytest.mark.parametrize(("heading", "record"), [("Keys of results.json", Results), ("Keys of a row", Row)])
def test_the_tables_of_result_keys_are_whole(heading, record):
    keys = TypeAdapter(record).json_schema(mode="serialization")["properties"]

    assert sorted(first_column(section("api.md", heading))) == sorted(keys)


def test_each_option_is_listed_with_its_commands():
    rows = re.findall(r"^\| `(--[\w-]+).*?` \| (.*?) \|", section("api.md", "Commands"), re.MULTILINE)
    listed = {(option, command) for option, commands in rows for command in re.findall(r"\w+", commands)}
    commands = get_command(app).commands.items()
    names = {(name, command) for command, own in commands for param in own.params for name in param.opts}

    assert listed == {(name, command) for name, command in names if name.startswith("--")}
