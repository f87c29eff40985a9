"""The checks of one command as JUnit XML, which CI services show as tests."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.present.text import plain
from reportgen.problems import InputError
from reportgen.publish.history import reopen
from reportgen.publish.output import Outcome, Report
from reportgen.results.checks import CheckResult

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error"}
OF_SLICES = {"slice_gaps": "gap by", "slice_ratios": "ratio by"}


def junit_xml(outcomes: Mapping[Path, Outcome]) -> bytes:
    """A suite for each spec, with a case for each check, or an error if its build failed."""
    root = Element("testsuites", name="reportgen")
    for spec, outcome in outcomes.items():
        name = outcome.folder.name if isinstance(outcome, Report) else spec.stem
        suite = SubElement(root, "testsuite", name=plain(name))
        if isinstance(outcome, Exception):
            _add_error(suite, f"The build failed{_places(outcome)}.")
            continue
        for check in (outcome.results or reopen(outcome.folder / "results.json")).checks:
            _add_check(suite, check)
        if outcome.problems:
            _add_error(suite, "The PDF could not be made.")
    for element in (root, *root):
        element.attrib |= {key: str(len(element.findall(f".//{tag}"))) for key, tag in COUNTED.items()}
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _add_check(suite: Element, check: CheckResult) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=plain(_case_name(check)))
    text = plain(f"{check.message}\nNote: {check.note}" if check.note else check.message)
    if check.is_blocking:
        SubElement(case, "failure", type=check.verdict, message=plain(check.message)).text = text
    else:
        SubElement(case, "system-out").text = text if check.verdict == "pass" else f"Warning: {text}"


def _case_name(check: CheckResult) -> str:
    """The same from night to night, so that a CI service can follow it."""
    row = check.row
    within = check.within if check.period else row.slice
    if check.name:
        is_one_of_several = within and check.table not in OF_SLICES
        return ", ".join(filter(None, [check.name, within if is_one_of_several else None, row.class_name]))
    parts = [
        ("", row.metric),
        ("for", row.class_name),
        (OF_SLICES.get(check.table, "in"), within),
        ("in period", check.period),
        ("against", row.versus),
        (">=", check.min),
        ("<=", check.max),
    ]
    words = " ".join(f"{word} {value}".strip() for word, value in parts if value is not None)
    return f"{words} ({', '.join(filter(None, [row.model, row.dataset, row.threshold]))})"


def _add_error(suite: Element, message: str) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name="build")
    SubElement(case, "error", message=plain(f"{message} Its log gives the cause."))


def _places(error: Exception) -> str:
    """The first fault's file and line. The cause may quote data, and CI services publish this file."""
    first = error.problems[0] if isinstance(error, InputError) and error.problems else None
    return f" at {Path(first.file).name}:{first.line}" if first and first.file and first.line else ""
