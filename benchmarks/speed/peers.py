"""reportgen against Evidently, rapidstats and fairlearn, in turn: python -m benchmarks.speed.peers"""

import subprocess
import sys
from pathlib import Path

import numpy as np

import reportgen
from benchmarks.speed import harness
from benchmarks.speed.harness import SPEC, WORK

HERE = Path(__file__).parent
PEERS = {
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "rapidstats": ["rapidstats==0.4.2", "pyarrow", "pandas"],
    "fairlearn": ["fairlearn==0.15.0"],
    "subroc": ["pysubgroup==0.9.0"],
}
REPLICATES = 2000
# Rows: how many replicates rapidstats runs, to be scaled up. On 200 rows it crashes with all 2,000.
SIZES = {200: 200, 20_000: REPLICATES, 1_000_000: 100}
GROUPED = {2_000: 5, 100_000: 50, 1_000_000: 200}


def python_of(peer):
    folder = WORK / peer
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS[peer]], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def time_all(rows, replicates):
    frame, data = harness.predictions(rows, prevalence=max(0.01, 20 / rows)), WORK / f"peers_{rows}.csv"
    spec = harness.write_spec(data.with_suffix(".yaml"), SPEC | {"datasets": {"test": data.name}})
    frame.to_csv(data, index=False)
    evidently = [python_of("evidently"), HERE / "run_evidently.py", data, WORK / "evidently.html"]
    rapidstats = [python_of("rapidstats"), HERE / "run_rapidstats.py", data, str(replicates)]
    return harness.medians(
        3 if rows > 100_000 else 5,
        evidently=lambda: harness.run(*evidently).seconds,
        html=lambda: harness.build(spec, "--force", "--no-pdf").seconds,
        pdf=lambda: harness.build(spec, "--force").seconds,
        skip=lambda: harness.build(spec).seconds,
        rapidstats=lambda: float(subprocess.check_output(rapidstats)) * REPLICATES / replicates,
        evaluate=lambda: harness.seconds_of(lambda: reportgen.evaluate(SPEC, data={"test": frame})),
    )


def time_groups(rows, groups):
    frame = harness.predictions(rows, 0.1).assign(group=np.random.default_rng(0).integers(groups, size=rows))
    frame.to_csv(data := WORK / "groups.csv", index=False)
    fairlearn = [python_of("fairlearn"), HERE / "run_fairlearn.py", data]
    spec = SPEC | {"slices": ["group"]}
    return harness.medians(
        3 if rows > 100_000 else 5,
        fairlearn=lambda: float(subprocess.check_output(fairlearn)),
        evaluate=lambda: harness.seconds_of(lambda: reportgen.evaluate(spec, data={"test": frame})),
    )


def print_ratio(work, rows, own, peer, other):
    harness.print_row(work, f"{rows:,}", f"{own:.2f} s", f"{peer} {other:.2f} s", f"{other / own:.1f}x")


def main():
    WORK.mkdir(exist_ok=True)
    harness.print_heading("Work", "Rows", "reportgen", "Against", "Ratio")
    times = {}
    for rows, replicates in SIZES.items():
        took = times[rows] = time_all(rows, replicates)
        print_ratio("CSV to HTML", rows, took["html"], "Evidently", took["evidently"])
        print_ratio("CSV to HTML and PDF", rows, took["pdf"], "Evidently", took["evidently"])
        print_ratio("`evaluate`", rows, took["evaluate"], "rapidstats", took["rapidstats"])
        print_ratio("Skipping an unchanged report", rows, took["skip"], "building it", took["pdf"])
    for rows, groups in GROUPED.items():
        took = time_groups(rows, groups)
        print_ratio(f"`evaluate` in {groups} groups", rows, took["evaluate"], "fairlearn", took["fairlearn"])

    data = WORK / "ten_million.parquet"
    harness.predictions(10_000_000).to_parquet(data)
    spec = harness.write_spec(data.with_suffix(".yaml"), SPEC | {"datasets": {"test": data.name}})
    took = harness.medians(3, html=lambda: harness.build(spec, "--force", "--no-pdf").seconds)
    print_ratio(
        "Parquet to HTML", 10_000_000, took["html"], "Evidently on 20,000", times[20_000]["evidently"]
    )
    peak = harness.build(spec, "--force", "--no-pdf", watch_memory=True).peak_mib
    page = (WORK / "out/peers_1000000/index.html").stat().st_size
    print(f"\nTen million rows peak at {peak:.0f} MiB, all processes together.")
    print(f"The page for a million rows is {page / 1000:.0f} KB.")


if __name__ == "__main__":
    main()
