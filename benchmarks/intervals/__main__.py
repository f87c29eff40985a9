"""How often the intervals hold the truth: python -m benchmarks.intervals [coverage] [width] [power]

Prints the tables of docs/methods.md, and writes every cell to benchmarks/intervals/coverage.csv.
Finished scenarios are kept in benchmarks/.work/intervals; delete it after a change to the statistics.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.intervals.scenarios import GROUPS, MANY_ERRORS, SIMILAR_MODELS
from benchmarks.intervals.simulate import simulate
from benchmarks.speed.harness import WORK, print_heading, print_row
from reportgen.stats.metrics import BINARY, MULTICLASS

METHODS = ("smoothed", "percentile")


def samples_of(sample, method):
    """More where they are cheap, and where coverage is most in doubt."""
    samples = 500 if getattr(sample, "classes", 2) > 10 else 2000 if sample.rows <= 2000 else 1000
    return samples if method == "smoothed" else samples // 5


def outcomes(sample, method="smoothed"):
    """A row for each sample and figure."""
    path = WORK / "intervals" / f"{sample} {method}.parquet"
    if not path.exists():
        with threadpool_limits(1):
            records = [
                (*key, row.value, row.lower, row.upper, row.p_value, sample.truth.get(key))
                for rows in simulate(sample, method, samples_of(sample, method))
                for key, row in rows.items()
                if key in sample.truth or row.method in ("DeLong", "Clopper-Pearson")
            ]
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(
            records, columns=["metric", "class", "value", "lower", "upper", "p", "truth"]
        ).to_parquet(path)
    return (
        pd.read_parquet(path)
        .fillna({"class": ""})
        .astype(dict.fromkeys(["value", "lower", "upper", "p"], float))
    )


def coverage_of(sample, method):
    found = outcomes(sample, method).dropna(subset="truth")
    # An undefined estimate has no interval, so it claims nothing and is not a miss.
    missed = (found.lower > found.truth + 1e-9) | (found.upper < found.truth - 1e-9)
    return (100 * (1 - missed.groupby([found.metric, found["class"]]).mean())).rename(method)


def print_coverage(pool):
    cells = {}
    for group, samples in GROUPS.items():
        by_method = [pool.map(partial(coverage_of, method=method), samples) for method in METHODS]
        for sample, *columns in zip(samples, *by_method, strict=True):
            cells[group, str(sample)] = pd.concat(columns, axis=1)
    table = pd.concat(cells, names=["group", "scenario"]).reset_index()
    table.round(1).to_csv(Path(__file__).with_name("coverage.csv"), index=False)

    kinds = table.metric.map(lambda id: (BINARY.get(id) or MULTICLASS[id]).kind)
    parts = [
        *table.groupby("group", sort=False),
        *((f"All {kind} metrics", part) for kind, part in table.groupby(kinds, sort=False)),
        ("**All**", table),
    ]
    print_heading("Scenarios", "Cells", "Smoothed: mean", "lowest", "Percentile: mean", "lowest")
    for name, part in parts:
        print_row(
            name,
            len(part),
            *(f"{summary(part[method]):.1f}" for method in METHODS for summary in (np.mean, min)),
        )
    print(f"\n{np.mean(table.smoothed >= 93):.1%} of the smoothed cells reach 93. The lowest:\n")
    print(table.nsmallest(12, "smoothed").drop(columns="group").to_string(index=False))


def widths_of(sample):
    """Mean widths over the classical ones, and over what the estimates' own spread calls for."""
    found = outcomes(sample).query("`class` == ''")
    width = (found.upper - found.lower).groupby(found.metric).mean()
    classical = [("accuracy", "accuracy_exact"), ("roc_auc", "roc_auc_delong")]
    to_spread = (width / (2 * 1.96 * found.value.groupby(found.metric).std()))[
        found.dropna(subset="truth").metric.unique()
    ]
    # At a prevalence of one half the no-information rate sits at the end of its range.
    to_spread = to_spread.drop("no_information_rate", errors="ignore")
    return [
        *(f"{width[own] / width[other]:.2f}" if other in width else "" for own, other in classical),
        f"{to_spread.min():.2f} to {to_spread.max():.2f}",
    ]


def print_width(pool):
    print_heading(
        "Scenario", "Accuracy over Clopper-Pearson", "AUC over DeLong", "Every metric over ±1.96 SD"
    )
    for sample, cells in zip(MANY_ERRORS, pool.map(widths_of, MANY_ERRORS), strict=True):
        print_row(sample, *cells)


def power_of(sample):
    found = outcomes(sample)
    difference, delong = (found[found.metric == id] for id in ("roc_auc", "roc_auc_delong"))
    return np.mean((difference.lower > 0) | (difference.upper < 0)), np.mean(delong.p < 0.05)


def print_power(pool):
    print_heading("Scenario", "Correlation", "Smoothed bootstrap", "DeLong's test")
    for sample, rates in zip(SIMILAR_MODELS, pool.map(power_of, SIMILAR_MODELS), strict=True):
        print_row(sample, sample.correlation, *(f"{rate:.0%}" for rate in rates))


if __name__ == "__main__":
    studies = {"coverage": print_coverage, "width": print_width, "power": print_power}
    with ProcessPoolExecutor() as workers:
        for study in sys.argv[1:] or studies:
            studies[study](workers)
