"""How often each finding says yes, and no: python -m benchmarks.findings [REPORTS [WORD]...]

Every report goes through `reportgen.evaluate`. Words choose scenarios, whose rows of rates.csv are replaced.
"""

import csv
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.findings.study import all_scenarios

RATES = Path(__file__).with_name("rates.csv")
REPORTS = 400
SCENARIOS = all_scenarios()
QUESTIONS = {"check": "A check fails", "told_apart": "Two learners differ"}


def rates_of(place, reports):
    scenario = SCENARIOS[place]
    reports = min(reports, scenario.most_reports or reports)
    return [
        {
            "question": question,
            "scenario": scenario.name,
            "truth": "yes" if scenario.truths[question] else "no",
        }
        | {said: f"{100 * counter[said] / reports:.1f}" for said in ("yes", "no")}
        | {"reports": reports}
        for question, counter in scenario.answers(reports).items()
    ]


def stored():
    with RATES.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def store(rows):
    latest = {(row["scenario"], row["question"]): row for row in [*stored(), *rows]}
    with RATES.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        asked = [(scenario.name, question) for scenario in SCENARIOS for question in scenario.truths]
        writer.writerows(latest[key] for key in asked if key in latest)


def table():
    """For the manual: a line for each question and scenario."""
    rates = stored()
    questions = list(dict.fromkeys(row["question"] for row in rates))
    lines = ["| Question | Scenario | Truth | Reports | Yes, % | No, % |", "|---|---|---|---|---|---|"]
    for question in questions:
        own = sorted((row for row in rates if row["question"] == question), key=lambda row: row["truth"])
        for place, row in enumerate(own):
            name = "" if place else _title(question) + " "
            cells = " | ".join(row[key] for key in ("scenario", "truth", "reports", "yes", "no"))
            lines.append(f"| {name}| {cells} |")
    return "\n".join(lines)


def _title(question):
    if " " in question:
        return question
    id, _, severity = question.partition(":")
    return QUESTIONS.get(id) or f"`{id}`" + (f" as a {severity}" if severity else "")


def main(reports, words):
    places = [
        n for n, scenario in enumerate(SCENARIOS) if not words or any(w in scenario.name for w in words)
    ]
    with ProcessPoolExecutor() as pool:
        for found in pool.map(partial(rates_of, reports=reports), places):
            store(found)
            for row in found:
                print(*row.values(), sep=" | ", flush=True)
    print(table())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else REPORTS, sys.argv[2:])
