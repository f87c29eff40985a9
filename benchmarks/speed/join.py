"""A join's memory on text keys, and what the guard expects: python -m benchmarks.speed.join [MILLIONS]"""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from benchmarks.speed import harness
from benchmarks.speed.harness import SPEC, WORK

MEASURED = """
import sys, time
import reportgen
from reportgen.columns.reading import readings_of
from reportgen.spec.load import load_spec
from reportgen.workers import Workers

def mib(name):
    return int(next(line for line in open("/proc/self/status") if line.startswith(name)).split()[1]) // 1024

(reading,) = readings_of(load_spec(sys.argv[1]), Workers())
reading.open()
before = mib("VmRSS")
reportgen.evaluate(sys.argv[1])
print(f"{time.process_time():.1f}", mib("VmHWM"), mib("VmHWM") - before, reading.bytes_needed >> 20)
"""


def write_files(rows, folder):
    """Keys of 36 characters, as long as a UUID, and the scores in another order."""
    random = np.random.default_rng(0)
    halves = [pa.array(random.integers(10**16, 10**17, rows)).cast(pa.string()) for _ in range(2)]
    table = pa.Table.from_pandas(harness.predictions(rows)).append_column(
        "id", pc.binary_join_element_wise(*halves, "-K")
    )
    folder.mkdir(parents=True)
    sides = {
        "labels": table.select(["id", "label"]),
        "scores": table.select(["id", "score"]).take(random.permutation(rows)),
    }
    for name, side in sides.items():
        pyarrow.csv.write_csv(side, folder / f"{name}.csv")
        pyarrow.parquet.write_table(side, folder / f"{name}.parquet")


def main(millions):
    folder = WORK / f"join_{millions}_million"
    if not folder.exists():
        write_files(millions * 1_000_000, folder)
    harness.print_heading(f"{millions} million keys", "CPU seconds", "Peak MiB", "Of which new", "Expected")
    for ending in ("csv", "parquet"):
        dataset = {"path": f"labels.{ending}", "join": f"scores.{ending}", "key": "id"}
        spec = harness.write_spec(folder / f"{ending}.yaml", SPEC | {"datasets": {"test": dataset}})
        harness.print_row(
            ending, *subprocess.check_output([sys.executable, "-c", MEASURED, spec], text=True).split()
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
