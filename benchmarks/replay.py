"""Half a year of synthetic nights against PostgreSQL, with five incidents, and the mail that they cause.

    scripts/with_servers.sh .venv/bin/python -m benchmarks.replay [SEED]

Every mail is kept in benchmarks/.work/replay/mail.txt. An incident that is not told gives status 1.
"""

import os
import re
import shutil
import sys
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
import psycopg
from scipy import special
from typer.testing import CliRunner

from benchmarks.speed import harness
from benchmarks.speed.nightly import without_pages
from reportgen.cli import app

FOLDER = harness.WORK / "replay"
FIRST_DAY, NIGHTS = date(2025, 1, 6), 196
ROWS_A_DAY, PREVALENCE, LABELS_AFTER = 700, 0.15, 4
REGIONS = ["north", "south", "east", "west", "centre"]


class Incident(NamedTuple):
    name: str
    # The first night on which the table shows it, and the first on which it has been dealt with.
    began: int
    ended: int
    # What its first mail must say.
    says: str


LATE_LABELS = Incident("Labels stop for three weeks", 66, 87, r"label")
STALL = Incident("The export stalls", 96, 101, r"days old|[Aa]ge of the data|newest row")
DOUBLED = Incident("A backfill writes a day twice", 108, 110, r"\bid\b")
DEPLOY = Incident("A new model and cut", 120, 130, r"baseline: \{from")
BROKEN = Incident("The scores of one region become noise", 176, NIGHTS + 1, r"west")
INCIDENTS = [LATE_LABELS, STALL, DOUBLED, DEPLOY, BROKEN]
# A night sees the rows of the day before.
DEPLOY_DAY, BROKEN_DAY = DEPLOY.began - 1, BROKEN.began - 1

SPEC = {
    "title": "Card fraud",
    "label": "outcome",
    "positive_class": "fraud",
    "models": {"production": "p"},
    "datasets": {
        "live": {"database": "${REPLAY_DATABASE}", "query": "select * from scored order by id", "key": "id"}
    },
    "thresholds": [{"name": "live", "flagged": "decision"}],
    "time": {"column": "scored_at", "by": "week", "labels_after": LABELS_AFTER},
    "slices": ["region"],
    "history": True,
    "checks": [
        {"name": "Fresh data", "metric": "data_age", "max": 2, "note": "Ask the data platform team"},
        *(
            {"since": "baseline", "judge": "alarm", **check}
            for check in (
                {"name": "Ranking", "metric": "roc_auc", "min": -0.03},
                {"name": "Ranking by region", "metric": "roc_auc", "slice": "region=*", "min": -0.05},
                {"name": "False alarms", "metric": "specificity", "min": -0.03},
                {"name": "Drift", "metric": "psi", "max": 0.1},
            )
        ),
    ],
}


def scored_on(day, seed):
    """A day's rows. The AUC is about 0.86, and wobbles from day to day and from week to week."""
    random = np.random.default_rng([seed, day])
    wobble = 0.1 * random.normal() + 0.05 * np.random.default_rng([seed, day // 7, 1]).normal()
    is_fraud, region = random.random(ROWS_A_DAY) < PREVALENCE, random.choice(REGIONS, ROWS_A_DAY)
    # The new model ranks a little better, on another scale, and its cut keeps the same specificity.
    separation, shift = (1.6, 1.2) if day >= DEPLOY_DAY else (1.5, 0)
    is_broken = (region == "west") & (day >= BROKEN_DAY)
    looks_like_fraud = np.where(is_broken, random.permutation(is_fraud), is_fraud)
    signal = random.normal(size=ROWS_A_DAY) + (separation + wobble) * looks_like_fraud
    midnight = pd.Timestamp(FIRST_DAY + timedelta(day), tz="UTC")
    return pd.DataFrame(
        {
            "id": day * ROWS_A_DAY + np.arange(ROWS_A_DAY),
            "scored_at": midnight + pd.to_timedelta(random.integers(0, 86_400, ROWS_A_DAY), "s"),
            "region": region,
            "p": special.expit(1.5 * signal - 2.85 + shift).round(5),
            "decision": np.where(signal > 1.2, "fraud", "legit"),
            "truth": np.where(is_fraud, "fraud", "legit"),
            "day": day,
            "labelled_on": day + random.integers(1, LABELS_AFTER + 1, ROWS_A_DAY),
        }
    )


def fill(connection, seed):
    """`events` holds all that will happen. The view `scored` shows what a night's query would find."""
    connection.execute("drop table if exists events, tonight cascade")
    connection.execute(
        "create table events (id bigint, scored_at timestamptz, region text, p double precision,"
        " decision text, truth text, day integer, labelled_on integer)"
    )
    with connection.cursor().copy("copy events from stdin (format csv)") as copy:
        for day in range(NIGHTS):
            copy.write(scored_on(day, seed).to_csv(index=False, header=False))
    connection.execute("create table tonight (rows_before integer, labels_until integer, doubled integer)")
    connection.execute(
        """create view scored as
        select id, scored_at, region, p, decision,
            case when labelled_on <= labels_until then truth end as outcome
        from events, tonight, generate_series(1, 2) as copy
        where day < rows_before and (copy = 1 or day = doubled)"""
    )


def is_during(incident, night):
    return incident.began <= night < incident.ended


def live_through(night, connection):
    """That night's exit status and mail."""
    state = (
        STALL.began - 1 if is_during(STALL, night) else night,
        LATE_LABELS.began - 1 if is_during(LATE_LABELS, night) else night,
        DOUBLED.began - 3 if is_during(DOUBLED, night) else -1,
    )
    connection.execute("truncate tonight")
    connection.execute("insert into tonight values (%s, %s, %s)", state)
    # The owner accepts the deploy, as its mail says to: from the week after it.
    accepted = {"baseline": {"from": f"{FIRST_DAY + timedelta(DEPLOY_DAY + 7):%G-W%V}"}}
    time = SPEC["time"] | (accepted if night >= DEPLOY.ended else {})
    spec = harness.write_spec(FOLDER / "fraud.yaml", SPEC | {"time": time})
    options = ["--as-of", FIRST_DAY + timedelta(night), "--out", FOLDER / "out", "--no-pdf", "--quiet"]
    with without_pages():
        ran = CliRunner().invoke(app, ["build", *map(str, [spec, *options])], catch_exceptions=False)
    return ran.exit_code, ran.output.replace(f"{FOLDER}/", "")


def main(url, seed):
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    os.environ["REPLAY_DATABASE"] = url.replace("postgresql:", "postgresql+psycopg:")
    mails = {}
    with psycopg.connect(url, autocommit=True) as connection, (FOLDER / "mail.txt").open("w") as box:
        fill(connection, seed)
        for night in range(1, NIGHTS + 1):
            status, mail = live_through(night, connection)
            if status or mail:
                mails[night] = mail
                print(f"Night {night}, status {status}\n{mail}", file=box, flush=True)
        connection.execute("drop table events, tonight cascade")

    harness.print_heading("Incident", "Nights", "First mail on its night", "Mails", "Says what it is")
    is_told = []
    for incident in INCIDENTS:
        loud = [night for night in mails if is_during(incident, night)]
        is_told.append(bool(loud and re.search(incident.says, mails[loud[0]])))
        first = loud[0] - incident.began + 1 if loud else "none"
        length = incident.ended - incident.began
        harness.print_row(incident.name, length, first, len(loud), "yes" if is_told[-1] else "no")
    calm = [n for n in range(1, NIGHTS + 1) if not any(is_during(incident, n) for incident in INCIDENTS)]
    harness.print_row("None", len(calm), "", len(mails.keys() & calm), "")
    return not all(is_told)


if __name__ == "__main__":
    sys.exit(main(os.environ["REPORTGEN_TEST_POSTGRES"], int(sys.argv[1]) if sys.argv[1:] else 0))
