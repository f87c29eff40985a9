"""Every feature, small and large, by command and API: python -m benchmarks.speed.shapes [WORD]...

Times are multiples of the plain case's at the same size, which is the first row.
"""

import os
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

import reportgen
from benchmarks.speed import harness
from benchmarks.speed.harness import SPEC, WORK

RANDOM = np.random.default_rng(1)
WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.gz": lambda frame, path: frame.to_csv(
        path, sep="\t", index=False, compression={"method": "gzip", "compresslevel": 1}
    ),
    "european.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


class Shape(NamedTuple):
    make: object = harness.predictions
    spec: dict = SPEC
    suffix: str = "parquet"
    large: int = 1_000_000


def with_columns(**makers):
    return lambda rows: harness.predictions(rows).assign(
        **{name: make(rows) for name, make in makers.items()}
    )


def many_models(rows, count=10, prevalence=0.01):
    frame = harness.predictions(rows, prevalence)
    logits = special.logit(frame.score)
    return frame.assign(**{f"m{n}": special.expit(logits + RANDOM.normal(size=rows)) for n in range(count)})


def hundred_classes(rows):
    label, logits = RANDOM.integers(100, size=rows), RANDOM.standard_normal((rows, 100), dtype=np.float32)
    logits[np.arange(rows), label] += 3
    return pd.DataFrame(special.softmax(3 * logits, axis=1)).add_prefix("p").assign(label=label)


def hundred_labels(rows):
    labels = RANDOM.random((rows, 100), dtype=np.float32) < 0.03
    scores = special.expit(3 * labels + RANDOM.standard_normal((rows, 100), dtype=np.float32) - 4)
    marks = pd.DataFrame(labels.astype(np.int8)).add_prefix("l")
    return marks.join(pd.DataFrame(scores).add_prefix("p_l"))


def nested(rows):
    frame = harness.predictions(rows)
    return pd.DataFrame({"label": frame.label, "output": [{"score": score} for score in frame.score]})


def cross_validated(rows):
    return harness.predictions(rows).assign(repeat=np.arange(rows) * 5 // rows, fold=np.arange(rows) % 10)


def wide(rows):
    filler = pd.DataFrame(RANDOM.integers(1000, size=(rows, 498), dtype=np.int16)).add_prefix("x")
    return pd.concat([harness.predictions(rows), filler], axis=1)


CHOSEN = [{"name": f"catch {n}", "min_sensitivity": n / 10, "chosen_on": "test"} for n in range(1, 10)]
TWENTY = [*(n / 20 for n in range(1, 11)), *CHOSEN, {"name": "F1", "maximize": "f1", "chosen_on": "test"}]
CLASSES = {"label": "label", "models": {"model": {"scores": {str(k): f"p{k}" for k in range(100)}}}}
LABELS = {"multi_label": True, "label": "{class}", "models": {"model": {"scores": "p_{class}"}}}
AMOUNTS = {"false_positive": 20, "false_negative": {"column": "amount", "times": 0.6}}
RECALIBRATED = {"model": "score", "mended": {"recalibrate": "model", "fitted_on": "test"}}
DATED = {"at": lambda rows: np.datetime64("2025-01-01", "s") + RANDOM.integers(365 * 86_400, size=rows)}
SHAPES = {
    "Plain: Parquet, 1% prevalence, distinct scores": Shape(),
    "Balanced classes": Shape(lambda rows: harness.predictions(rows, 0.5)),
    "Heavily tied scores": Shape(lambda rows: harness.predictions(rows, 0.2).round(1)),
    "10 models": Shape(many_models, SPEC | {"models": {f"m{n}": f"m{n}" for n in range(10)}}),
    "20 thresholds": Shape(spec=SPEC | {"thresholds": TWENTY}),
    "200 slices": Shape(
        with_columns(shop=lambda rows: RANDOM.integers(200, size=rows)), SPEC | {"slices": ["shop"]}
    ),
    "1,000 slices": Shape(
        with_columns(shop=lambda rows: RANDOM.integers(1000, size=rows)), SPEC | {"slices": ["shop"]}
    ),
    "365 daily periods": Shape(with_columns(**DATED), SPEC | {"time": {"column": "at", "by": "day"}}),
    "10 regions in 52 weeks": Shape(
        with_columns(**DATED, region=lambda rows: RANDOM.integers(10, size=rows)),
        SPEC | {"slices": ["region"], "time": {"column": "at", "by": "week"}},
    ),
    "5 × 10 folds": Shape(cross_validated, SPEC | {"cross_validation": {"fold": "fold", "repeat": "repeat"}}),
    "A third of the labels pending": Shape(
        lambda rows: harness.predictions(rows).assign(label=lambda f: f.label.mask(f.index % 3 == 0)),
        SPEC | {"missing": "pending"},
    ),
    "Weights": Shape(with_columns(w=lambda rows: RANDOM.lognormal(size=rows)), SPEC | {"weight": "w"}),
    "A cluster for each row, named in text": Shape(
        with_columns(card=lambda rows: np.char.add("card ", np.arange(rows).astype(str))),
        SPEC | {"cluster": "card"},
    ),
    "100 classes": Shape(hundred_classes, CLASSES, large=200_000),
    "100 labels": Shape(hundred_labels, LABELS | {"classes": [f"l{k}" for k in range(100)]}, large=100_000),
    "Counts of 1,000 cases a row": Shape(
        with_columns(n=lambda rows: RANDOM.integers(1, 2000, rows)), SPEC | {"count": "n"}
    ),
    "Costs from a column": Shape(
        with_columns(amount=lambda rows: RANDOM.lognormal(5, 1.5, rows)), SPEC | {"costs": AMOUNTS}
    ),
    "A recalibrated model": Shape(spec=SPEC | {"models": RECALIBRATED}),
    "Nested Parquet": Shape(nested, SPEC | {"models": {"model": "output.score"}}),
    "Stata": Shape(suffix="dta"),
    "CSV": Shape(suffix="csv"),
    "CSV with semicolons and decimal commas": Shape(suffix="european.csv"),
    "Gzipped TSV": Shape(suffix="tsv.gz"),
    "JSON Lines": Shape(suffix="jsonl"),
    "Excel": Shape(suffix="xlsx", large=200_000),
    "CSV of 500 columns": Shape(wide, suffix="csv", large=200_000),
}


def measure(number, shape, rows):
    """Seconds by API, then the command's seconds and peak memory."""
    data = WORK / f"shape_{number}_{rows}.{shape.suffix}"
    spec = harness.write_spec(WORK / f"shape_{number}.yaml", shape.spec | {"datasets": {"test": data.name}})
    if not data.exists():
        WRITERS[shape.suffix](shape.make(rows), data)
    api = min(harness.seconds_of(lambda: reportgen.evaluate(spec)) for _ in range(2))
    return api, *harness.build(spec, "--force", "--no-pdf", watch_memory=True)


def main(words):
    harness.print_heading(
        "Shape", "Rows", "API, a tenth", "API", "Command, a tenth", "Command", "Peak MiB, a tenth", "Peak MiB"
    )
    for number, (name, shape) in enumerate(SHAPES.items()):
        if number and words and not any(word in name for word in words):
            continue
        costs = np.array([measure(number, shape, rows) for rows in (shape.large // 10, shape.large)]).T
        if not number:
            plain, times = costs, [f"{seconds:.2f} s" for seconds in costs[:2].flat]
        else:
            times = [f"{ratio:.1f}x" for ratio in (costs / plain)[:2].flat]
        harness.print_row(name, f"{shape.large:,}", *times, *(f"{mib:.0f}" for mib in costs[2]))

    if not words or "site" in words:
        for number in range(30):
            one = harness.write_spec(
                WORK / f"site/report_{number}.yaml",
                SPEC | {"datasets": {"test": "../shape_0_100000.parquet"}},
            )
        alone, site = harness.build(one, "--force").seconds, harness.build(one.parent, "--force").seconds
        print(
            f"\nA site of 30 specs with PDFs takes {site / alone:.1f} times as long as one ({alone:.1f} s)."
        )

    if not words or "again" in words:
        spec, out = SPEC | {"name": "again"}, WORK / "out"
        builds = [
            harness.seconds_of(
                lambda: reportgen.build(spec, out, {"test": harness.predictions(20_000)}, pdf=False)
            )
            for _ in range(4)
        ]
        print(f"A later `reportgen.build` of 20,000 rows in one process takes {np.median(builds[1:]):.2f} s.")

    if not words or "widest" in words:
        models = {f"m{n}": f"m{n}" for n in range(50)}
        many_models(2000, 50, prevalence=0.3).assign(shop=RANDOM.integers(10, size=2000)).to_parquet(
            WORK / "widest.parquet"
        )
        spec = {
            "models": models,
            "thresholds": [n / 200 for n in range(1, 200, 2)],
            "slices": ["shop"],
            "datasets": {"test": "widest.parquet"},
        }
        before = os.times()
        cost = harness.build(
            harness.write_spec(WORK / "widest.yaml", SPEC | spec), "--force", "--no-pdf", watch_memory=True
        )
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"50 models, 100 thresholds and 10 slices take {cpu:.0f} s of CPU and {cost.peak_mib:.0f} MiB.")


if __name__ == "__main__":
    main(sys.argv[1:])
