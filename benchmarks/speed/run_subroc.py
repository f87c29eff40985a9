"""Prints the processor seconds of SubROC's search and test, and what it found: run_subroc.py DATA."""

import sys
import time

import numpy as np
import pandas as pd
import pysubgroup as ps
from pysubgroup.permutation_test import permutation_test

# In 0.9.0 it fails on the first subgroup of a beam search, and nothing uses what it gives.
ps.ROCAUCQF.calculate_statistics = lambda *_: {}

frame = pd.read_csv(sys.argv[1])
start = time.process_time()
searched, held_out = (frame[half::2].reset_index(drop=True) for half in (0, 1))
target = ps.SoftClassifierTarget("label", "score")
selectors = ps.create_selectors(searched, ignore=["label", "score"])


def quality():
    return ps.ROCAUCQF("label", subgroup_class_balance_weight=1, subgroup_size_weight=1)


task = ps.SubgroupDiscoveryTask(searched, target, selectors, result_set_size=3, depth=2, qf=quality())
found = ps.BeamSearch(beam_width=3).execute(task)
tested = quality()
tested.calculate_constant_statistics(held_out, target)
permutation_test(tested, found, target, held_out, 100, np.random.default_rng(0))
print(time.process_time() - start)
print(found.results[0][1], file=sys.stderr)
