"""reportgen against Evidently and rapidstats, in turn on the same data: python -m benchmarks.speed.peers"""

import subprocess
import sys
from pathlib import Path

import reportgen
from benchmarks.speed import harness
from benchmarks.speed.harness import SPEC, WORK

HERE = Path(__file__).parent
PEERS = {
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "rapidstats": ["rapidstats==0.4.2", "pyarrow", "pandas"],
}
REPLICATES = 2000
# Rows: how many replicates rapidstats runs, to be scaled up; and the targets for HTML, PDF and intervals.
# On 200 rows it crashes with all 2,000.
SIZES = {200: (200, None), 20_000: (REPLICATES, (2.5, 1, 10)), 1_000_000: (100, (5, 3, 200))}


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


def print_ratio(work, rows, own, peer, other, target):
    verdict = "" if target is None else f"{target}x, {'met' if other / own >= target else 'MISSED'}"
    harness.print_row(
        work, f"{rows:,}", f"{own:.2f} s", f"{peer} {other:.2f} s", f"{other / own:.1f}x", verdict
    )


def main():
    harness.print_heading("Work", "Rows", "reportgen", "Against", "Ratio", "Target")
    times = {}
    for rows, (replicates, targets) in SIZES.items():
        took = times[rows] = time_all(rows, replicates)
        html, pdf, intervals = targets or (None, None, None)
        print_ratio("CSV to HTML", rows, took["html"], "Evidently", took["evidently"], html)
        print_ratio("CSV to HTML and PDF", rows, took["pdf"], "Evidently", took["evidently"], pdf)
        print_ratio("`evaluate`", rows, took["evaluate"], "rapidstats", took["rapidstats"], intervals)
        print_ratio("Skipping an unchanged report", rows, took["skip"], "building it", took["pdf"], 5)

    data = WORK / "ten_million.parquet"
    harness.predictions(10_000_000).to_parquet(data)
    spec = harness.write_spec(data.with_suffix(".yaml"), SPEC | {"datasets": {"test": data.name}})
    took = harness.medians(3, html=lambda: harness.build(spec, "--force", "--no-pdf").seconds)
    print_ratio(
        "Parquet to HTML", 10_000_000, took["html"], "Evidently on 20,000", times[20_000]["evidently"], 1
    )
    peak = harness.build(spec, "--force", "--no-pdf", watch_memory=True).peak_mib
    print(f"\nTen million rows peak at {peak:.0f} MiB, all processes together (target: 1,024).")
    growth = times[1_000_000]["html"] / times[20_000]["html"]
    print(f"A million rows take {growth:.2f} times as long as 20,000 (target: 2).")
    print(
        f"Their page is {(WORK / 'out/peers_1000000/index.html').stat().st_size / 1000:.0f} KB (target: 500)."
    )


if __name__ == "__main__":
    main()
