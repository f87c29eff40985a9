"""What earlier releases stored, in today's shape. No other module knows of earlier formats."""

from statistics import NormalDist
from typing import Any

Stored = dict[str, Any]
"""Parsed JSON."""


def upgrade_results(stored: Stored) -> None:
    """Bring a results.json or a stored run up to date, in place. A key that was only added needs no step."""
    for number, step in ((1, _from_format_1), (2, _from_format_2)):
        if stored["format"] == number:
            step(stored)
            stored["format"] += 1


def upgrade_manifest(stored: Stored) -> Stored:
    """A report's `.reportgen.json`, which stays in the site until its own spec is built again."""
    if "brief" in stored:
        return stored
    entry = stored["card" if "card" in stored else "entry"]
    scope = f"{entry['model']} on {entry['dataset']}: {entry['cases']}."
    brief = {key: entry[key] for key in ("title", "created", "verdict", "figures", "confidence")} | {
        "as_of": entry.get("as_of"),
        "tally": entry["checks"],
        "alerts": [
            {"verdict": verdict, "is_warning": False, "is_standing": None, "message": message, "note": None}
            for verdict, message in entry.get("unmet", [])
        ],
        "more_alerts": 0,
        "clues": [],
        "scope": " ".join([scope, *entry["caveats"]]),
        "behaviour": "",
        "baseline": entry.get("baseline", "Charlatan"),
        "trend": entry["trend"] and {"unit": "run"} | entry["trend"],
        "statements": [
            {"is_concern": True, "statement": f"{question} {verdict}", "text": text, "next_step": ""}
            for question, verdict, text in entry.get("concerns", [])
        ],
        "closing_lines": [],
    }
    return stored | {"brief": brief, "pages": {}}


def upgrade_owner(stored: Stored | None) -> Stored | None:
    """Release 1.0 recorded only where a spec's file was, so a dict's report and history are anyone's."""
    return stored if stored and (stored.get("subject") or stored["route"]) else None


def _from_format_1(stored: Stored) -> None:
    datasets = {dataset["name"]: dataset for dataset in stored["datasets"]}
    z = NormalDist().inv_cdf((1 + stored["settings"]["confidence"]) / 2)
    for curves in stored["curves"]:
        if groups := curves["reliability"]:
            dataset = datasets[curves["dataset"]]
            groups["shares"] = [rows / sum(groups["rows"]) for rows in groups["rows"]]
            is_simple_sample = dataset["weight"] is None and dataset["clusters"] is None
            groups["effective_rows"] = groups["rows"] if is_simple_sample else _rows_from_widths(groups, z)


def _rows_from_widths(groups: Stored, z: float) -> list[float]:
    """How many independent rows would give each calibration group an interval as wide as it has."""
    found = []
    for rate, lower, upper, rows in zip(
        *map(groups.get, ("observed", "lower", "upper", "rows")), strict=True
    ):
        error = max((upper - lower) / 2 / z, 1e-9)
        found.append(min(max(rate * (1 - rate) / error**2, 1), rows))
    return found


def _from_format_2(stored: Stored) -> None:
    if not stored.get("slice_tests"):
        stored.pop("slice_tests", None)
    _drop_restated_runs(stored)
    for finding in stored.get("findings", []):
        _grade(finding, stored["headline"]["model"])


def _grade(finding: Stored, model: str) -> None:
    """Give a finding and its parts the severity that their pages showed."""
    for part in finding["parts"]:
        _grade(part, model)
    id, answer, reason, evidence = (finding[key] for key in ("id", "answer", "reason", "evidence"))
    is_own = evidence.get("difference", {}).get("model") == model
    is_concern, is_note = answer == "yes", reason in ("small", "recovered")
    if id in ("beats_chance", "separates_classes"):
        is_unskilled = answer != "yes" and reason != "one_class"
        is_concern = is_unskilled or reason in ("less_accurate", "mostly_imbalance", "slight")
        is_note = reason in ("one_class", "partly_imbalance")
    elif id == "meets_target":
        is_concern, is_note = answer == "no", not finding["details"].get("estimate_meets", True)
    elif id == "pays_costs":
        is_concern = answer == "no" or evidence["cost"]["value"] > evidence["blind"]["value"]
    elif id == "better_model":
        is_concern = is_own and reason == "worse"
        is_note = answer == "yes" or reason in ("small", "slightly_worse")
    elif id == "worse_in_slice":
        is_concern, is_note = answer == "yes" and is_own, False
    elif id == "prevalence_differs":
        is_concern, is_note = False, False
    elif id == "few_cases" or reason == "chose_cut":
        is_concern, is_note = False, answer == "yes"
    elif id == "miscalibrated":
        is_note = is_note or bool(finding["details"].get("certain_and_wrong"))
    finding["severity"] = "concern" if is_concern else "note" if is_note else "none"


def _drop_restated_runs(stored: Stored) -> None:
    """Both versions of a run were published, and their difference could show one row."""
    history = stored.get("history", [])
    dates = [run.get("as_of") or run["created"][:10] for run in history]
    restating = {dates[index]: index for index, run in enumerate(history) if run.get("as_of")}
    standing = [index for index, date in enumerate(dates) if index >= restating.get(date, 0)]
    stored["history"] = [history[index] for index in standing]
    for period in (stored.get("timeline") or {}).get("periods", []):
        if period["run"] is not None:
            period["run"] = standing.index(period["run"])
