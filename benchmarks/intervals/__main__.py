"""How often the intervals hold the truth: python -m benchmarks.intervals [coverage] [width] [power]

Prints the study's tables, and writes every cell to benchmarks/intervals/coverage.csv. `--share 0.5` draws
half the samples. `--only WORD` runs the groups with that word in their name, against that file.
Finished scenarios are kept in benchmarks/.work/intervals; delete it after a change to the statistics.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.intervals.scenarios import ALSO_BY_PERCENTILE, GROUPS, MANY_ERRORS, SIMILAR_MODELS
from benchmarks.intervals.simulate import Outcome, Sliced
from benchmarks.speed.harness import WORK, print_heading, print_row

METHODS = ("smoothed", "percentile")
CELLS = Path(__file__).with_name("coverage.csv")


def outcomes(study, method="smoothed"):
    """A row for each sample and figure. The percentile method, which is only a foil, gets fewer samples."""
    path = WORK / "intervals" / f"{type(study).__name__} {study} {method} {study.samples}.parquet"
    if not path.exists():
        with threadpool_limits(1):
            found = list(
                study.outcomes(method, study.samples if method == "smoothed" else study.samples // 10)
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(found).astype(dict.fromkeys(Outcome._fields[2:], float)).to_parquet(path)
    return pd.read_parquet(path)


def coverage_of(study, method):
    found = outcomes(study, method).dropna(subset="truth")
    # An undefined estimate has no interval, so it claims nothing and is not a miss.
    missed = (found.lower > found.truth + 1e-7) | (found.upper < found.truth - 1e-7)
    return (100 * (1 - missed.groupby([found.metric, found.part]).mean())).rename(method)


def with_share(studies, share):
    return [replace(study, samples=max(round(study.samples * share), 10)) for study in studies]


def print_coverage(pool, options):
    cells = {}
    for group in GROUPS:
        if options.only and not any(word in group for word in options.only):
            continue
        studies = with_share(GROUPS[group], options.share)
        methods = METHODS if group in ALSO_BY_PERCENTILE else METHODS[:1]
        by_method = [pool.map(partial(coverage_of, method=method), studies) for method in methods]
        for study, *columns in zip(studies, *by_method, strict=True):
            cells[group, str(study)] = pd.concat(columns, axis=1)
    table = pd.concat(cells, names=["group", "scenario"]).reset_index()
    if options.only:
        print_changes(table)
        return
    table.round(1).to_csv(CELLS, index=False)

    print_heading("Scenarios", "Cells", "Mean", "Lowest", "Cells at 93% or more")
    for name, part in [*table.groupby("group", sort=False), ("**All**", table)]:
        found = part.smoothed
        print_row(
            name, len(found), f"{found.mean():.1f}", f"{found.min():.1f}", f"{np.mean(found >= 93):.0%}"
        )
    print()
    print(table.dropna().groupby("group").percentile.agg(["mean", "min"]).round(1).add_prefix("percentile "))
    print(table.nsmallest(30, "smoothed").drop(columns=["group", "percentile"]).to_string(index=False))


def print_changes(table):
    keys = ["group", "scenario", "metric", "part"]
    published = pd.read_csv(CELLS).fillna({"part": ""}).rename(columns={"smoothed": "published"})
    both = table.merge(published[[*keys, "published"]], how="left")
    for by in ("group", "scenario", "metric"):
        print(
            both.groupby(by, sort=False)[["smoothed", "published"]].agg(["mean", "min"]).round(1).to_string()
        )
    print(
        both.nsmallest(15, "smoothed")[[*keys[1:], "smoothed", "published"]].round(1).to_string(index=False)
    )


def widths_of(sample):
    """Mean widths over the classical ones, and over what the estimates' own spread calls for."""
    found = outcomes(sample).query("part == ''")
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


def print_width(pool, options):
    print_heading(
        "Scenario", "Accuracy over Clopper-Pearson", "AUC over DeLong", "Every metric over ±1.96 SD"
    )
    for sample, cells in zip(
        MANY_ERRORS, pool.map(widths_of, with_share(MANY_ERRORS, options.share)), strict=True
    ):
        print_row(f"{sample}, as a slice" if isinstance(sample, Sliced) else sample, *cells)


def power_of(sample):
    found = outcomes(sample)
    difference, delong = (found[found.metric == id] for id in ("roc_auc", "roc_auc_delong"))
    return np.mean((difference.lower > 0) | (difference.upper < 0)), np.mean(delong.p_value < 0.05)


def print_power(pool, options):
    print_heading("Scenario", "Correlation", "Smoothed bootstrap", "DeLong's test")
    for sample, rates in zip(
        SIMILAR_MODELS, pool.map(power_of, with_share(SIMILAR_MODELS, options.share)), strict=True
    ):
        print_row(sample, sample.sample.correlation, *(f"{rate:.0%}" for rate in rates))


if __name__ == "__main__":
    studies = {"coverage": print_coverage, "width": print_width, "power": print_power}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*")
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--only", action="append")
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.processes) as workers:
        for study in arguments.studies or studies:
            studies[study](workers, arguments)
