"""More rows than the workers' memory holds: python -m benchmarks.speed.cluster [MILLIONS OF ROWS]"""

import json
import sys
import threading
from pathlib import Path
from statistics import NormalDist

from distributed import LocalCluster

from benchmarks.speed import harness
from benchmarks.speed.harness import SPEC, WORK

FILE_ROWS = 2_000_000
THRESHOLDS = [0.5, {"name": "screening", "min_sensitivity": 0.95, "chosen_on": "test"}]


def main(millions):
    folder = WORK / f"{millions}_million"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(millions * 1_000_000 // FILE_ROWS):
        if not (path := folder / f"{number:04}.parquet").exists():
            harness.predictions(FILE_ROWS, seed=number).to_parquet(path)
    spec = SPEC | {"datasets": {"test": folder.name}, "thresholds": THRESHOLDS}
    spec = harness.write_spec(WORK / "cluster.yaml", spec)

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="2GiB",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=WORK,
    ) as cluster:
        pids, peaks, finished = [worker.pid for worker in cluster.workers.values()], [0, 0], threading.Event()

        def watch():
            while not finished.wait(0.1):
                peaks[:] = map(max, peaks, map(harness.resident_bytes, pids))

        threading.Thread(target=watch, daemon=True).start()
        cost = harness.build(
            spec, "--force", "--no-pdf", "--scheduler", cluster.scheduler_address, watch_memory=True
        )
        finished.set()
        restarted = pids != [worker.pid for worker in cluster.workers.values()]

    rows = json.loads(Path(WORK, "out/cluster/results.json").read_text())["metrics"]
    auc = next(row for row in rows if row["metric"] == "roc_auc")
    print(f"{millions} million rows: {cost.seconds:.0f} s; a worker was restarted: {restarted}")
    print(f"Peak MiB: workers {peaks[0] / 2**20:.0f} and {peaks[1] / 2**20:.0f}, command {cost.peak_mib:.0f}")
    truth = NormalDist().cdf(2**0.5)
    print(f"AUC {auc['value']:.5f} ({auc['lower']:.5f} to {auc['upper']:.5f}); in truth {truth:.5f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
