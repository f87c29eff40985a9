"""A synthetic year of nightly builds: what their owner is told, and how long day 365 takes beside day 2.

Run `python -m benchmarks.speed.nightly`. Each night's output is kept in benchmarks/.work/nightly/told.txt.
"""

import shutil
import subprocess
import sys
from contextlib import nullcontext
from datetime import date, timedelta
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
from scipy import special
from typer.testing import CliRunner

from benchmarks.speed import harness
from reportgen.cli import app
from reportgen.present.renderer import Pages

FOLDER = harness.WORK / "nightly"
ROWS, PREVALENCE = 3000, 0.1
RERUN, MISSED, FAULT = 40, 75, 200
# On these days a fifth of the labels are in by night, and the rest come five days later.
LATE, DELAY = range(120, 130), 5
DRAWN = (2, LATE[3], FAULT + 1, 365)
SPEC = {
    "title": "Card fraud, nightly",
    "label": "outcome",
    "positive_class": "fraud",
    "models": {"detector": "p"},
    "thresholds": [0.15],
    "slices": ["region"],
    "missing": "pending",
    "history": True,
    "checks": [
        {"metric": "roc_auc", "since": "baseline", "min": -0.02, "judge": "alarm"},
        # The steady model's is 0.729, so this is near the worst case for false alarms.
        {"metric": "sensitivity", "period": "latest", "min": 0.72, "judge": "alarm"},
        {"metric": "rows", "min": 1000},
    ],
}


def write_export(day, labelled=1.0):
    """A calibrated model with an AUC of 0.89. From the fault on, it is near chance in the west."""
    random = np.random.default_rng(day)
    is_fraud, region = (
        random.random(ROWS) < PREVALENCE,
        random.choice(["north", "south", "east", "west"], ROWS),
    )
    signal = np.where((region == "west") & (day >= FAULT), 0.3, 1.75)
    logits = 1.75 * (random.normal(size=ROWS) + signal * is_fraud - 1.75 / 2) + special.logit(PREVALENCE)
    outcome = np.where(random.random(ROWS) < labelled, np.where(is_fraud, "fraud", "legit"), "")
    frame = pd.DataFrame({"outcome": outcome, "p": special.expit(logits).round(5), "region": region})
    frame.to_csv(FOLDER / "export.csv", index=False)


def arguments(day, folder=FOLDER):
    as_of = date(2025, 12, 31) + timedelta(day)
    options = [
        "--data",
        f"test={FOLDER / 'export.csv'}",
        "--as-of",
        as_of,
        "--out",
        folder / "out",
        "--no-pdf",
    ]
    return ["build", *map(str, [folder / "fraud.yaml", *options])]


def builds_of_night(day):
    """The days that are built, with the share of their labels that has arrived. Today comes last."""
    restated = [(day - DELAY, 1.0)] * (day - DELAY in LATE)
    return restated + [(day, 0.2 if day in LATE else 1.0)] * {RERUN: 2, MISSED: 0}.get(day, 1)


def without_pages():
    pages = Pages({"index.html": b"", "summary.md": b""})
    renderer = SimpleNamespace(render=lambda *arguments, **options: pages)
    return mock.patch("reportgen.present.renderer.Renderer", return_value=nullcontext(renderer))


def live_through_the_year():
    """For each night, whether the last build raised an alarm."""
    alarms = {}
    with (FOLDER / "told.txt").open("w", encoding="utf-8") as told:
        for night in range(1, 366):
            for day, labelled in builds_of_night(night):
                write_export(day, labelled)
                with nullcontext() if night in DRAWN else without_pages():
                    ran = CliRunner().invoke(app, arguments(day), catch_exceptions=False)
                assert ran.exit_code < 2, ran.output
                lines = [line for line in ran.output.splitlines() if line and str(FOLDER) not in line]
                print(f"Night {night}, status {ran.exit_code}", *lines, "", sep="\n", file=told, flush=True)
                alarms[night] = ran.exit_code == 1
            if night in DRAWN:
                for part in ("out", "history"):
                    shutil.copytree(FOLDER / part, FOLDER / f"day{night}" / part)
    return alarms


def seconds_for(day):
    """The whole command, in a new process, as it ran that night."""
    folder = FOLDER / f"day{day}"
    harness.write_spec(folder / "fraud.yaml", SPEC)
    max((folder / "history/fraud").glob("*.json.gz")).unlink()
    write_export(day)
    command = [sys.executable, "-m", "reportgen", *arguments(day, folder), "--force"]
    return harness.seconds_of(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=False))


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    harness.write_spec(FOLDER / "fraud.yaml", SPEC)
    alarms = live_through_the_year()
    harness.print_heading("Nights", "Built", "With an alarm", "First alarm")
    for name, nights in {"Before the fault": range(1, FAULT), "From the fault on": range(FAULT, 366)}.items():
        built = [night for night in nights if night in alarms]
        loud = [night for night in built if alarms[night]]
        harness.print_row(name, len(built), len(loud), min(loud, default="none"))
    seconds = harness.medians(5, early=lambda: seconds_for(2), late=lambda: seconds_for(365))
    harness.print_heading("Day 2", "Day 365")
    harness.print_row(*(f"{each:.2f} s" for each in seconds.values()))


if __name__ == "__main__":
    main()
