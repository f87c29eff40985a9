"""Synthetic data and timing, shared by the speed benchmarks. Files go in benchmarks/.work."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from ruamel.yaml import YAML
from scipy import special

WORK = Path(__file__).resolve().parents[1] / ".work"
SPEC = {"label": "label", "positive_class": 1, "models": {"model": "score"}}


def predictions(rows, prevalence=0.01, seed=0):
    """A calibrated model with an AUC of 0.92, and all scores distinct."""
    random = np.random.default_rng(seed)
    label = random.random(rows) < prevalence
    logits = 2 * (random.normal(size=rows) + 2 * label - 1) + special.logit(prevalence)
    return pd.DataFrame({"label": label.astype(np.int64), "score": special.expit(logits)})


def write_spec(path, spec):
    path.parent.mkdir(parents=True, exist_ok=True)
    YAML(typ="safe").dump(spec, path)
    return path


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def run(*command, watch_memory=False):
    """A whole process. Memory is the highest sum over it and its children, sampled every 20 ms."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | {"DO_NOT_TRACK": "1"}
    )
    while watch_memory and process.poll() is None:
        peak = max(peak, resident_bytes(process.pid))
        time.sleep(0.02)
    if process.wait():
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, peak / 2**20)


def resident_bytes(pid):
    try:
        process = psutil.Process(pid)
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def build(spec, *options, watch_memory=False):
    command = Path(sys.executable).with_name("reportgen")
    return run(command, "build", spec, "--out", WORK / "out", "--quiet", *options, watch_memory=watch_memory)


def seconds_of(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def medians(repeats, **timers):
    """The timers take turns, so that a busy spell on the machine falls on all alike."""
    rounds = [[timer() for timer in timers.values()] for _ in range(repeats)]
    return dict(zip(timers, map(median, zip(*rounds, strict=True)), strict=True))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
