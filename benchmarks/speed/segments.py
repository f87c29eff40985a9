"""The search for weak segments, against SubROC and on a million rows: python -m benchmarks.speed.segments

Times are the processor's, over all threads.
"""

import subprocess
import time
from pathlib import Path

import numpy as np

import reportgen
from benchmarks.speed import harness
from benchmarks.speed.harness import SPEC, WORK
from benchmarks.speed.peers import python_of

WITH_FEATURES = SPEC | {"features": "all"}


def with_features(rows):
    """Twelve numbers and eight categories. Scores are noise in a twentieth of the rows."""
    random, frame = np.random.default_rng(1), harness.predictions(rows, prevalence=0.1)
    for number in range(12):
        frame[f"x{number}"] = random.normal(size=rows).round(3)
    for number in range(8):
        frame[f"c{number}"] = random.choice(list("abcde"), rows)
    is_noise = (frame.x2 > 0.675) & (frame.c3 == "b")
    return frame.assign(score=frame.score.mask(is_noise, random.permutation(frame.score)))


def processor_seconds(spec, frame):
    start = time.process_time()
    reportgen.evaluate(spec, data={"test": frame})
    return time.process_time() - start


def main():
    WORK.mkdir(exist_ok=True)
    frame, data = with_features(100_000), WORK / "features.csv"
    frame.to_csv(data, index=False)
    subroc = [python_of("subroc"), Path(__file__).with_name("run_subroc.py"), data]
    took = harness.medians(
        3,
        subroc=lambda: float(subprocess.check_output(subroc)),
        own=lambda: processor_seconds(WITH_FEATURES, frame),
    )
    ratio = took["subroc"] / took["own"]
    print(f"20 features on 100,000 rows: {took['own']:.2f} s, SubROC {took['subroc']:.1f} s, {ratio:.0f}x.")

    frame, data = with_features(1_000_000), WORK / "features.parquet"
    took = harness.medians(
        3, plain=lambda: processor_seconds(SPEC, frame), own=lambda: processor_seconds(WITH_FEATURES, frame)
    )
    frame.to_parquet(data)
    spec = harness.write_spec(data.with_suffix(".yaml"), WITH_FEATURES | {"datasets": {"test": data.name}})
    peak = harness.build(spec, "--force", "--no-pdf", watch_memory=True).peak_mib
    print(f"On a million rows they add {took['own'] - took['plain']:.1f} s; a build peaks at {peak:.0f} MiB.")


if __name__ == "__main__":
    main()
