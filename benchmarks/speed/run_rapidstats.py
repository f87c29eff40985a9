"""Prints the seconds that rapidstats takes for two intervals: run_rapidstats.py DATA REPLICATES."""

import sys
import time

import polars as pl
from rapidstats import Bootstrap

frame = pl.read_csv(sys.argv[1])
label, score = frame["label"] == 1, frame["score"]
bootstrap = Bootstrap(iterations=int(sys.argv[2]), seed=0, sampling_method="multinomial")
start = time.perf_counter()
bootstrap.roc_auc(label, score)
bootstrap.confusion_matrix(label, score > 0.5)
print(time.perf_counter() - start)
