"""Shared rows, selective labels, moved rows and features come out on a cluster as they do in memory."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import reportgen
from benchmarks.findings import input_scenarios as worlds
from reportgen.measure import cases


def everything():
    random = np.random.default_rng(0)
    frame, spec = worlds.year(worlds.new_mix, monthly=1000)(random)
    frame = frame.drop(columns="is_noise").assign(twice=frame.c0.mask(frame.index == 3, "a"))
    train = pd.concat([frame[:300], frame[300:1000].assign(p=random.random(700))])
    is_late = (frame["at"] >= "2025-12") & (frame.y == 0) & (random.random(len(frame)) < 0.9)
    keys = {"missing": "pending", "slices": ["c0", "twice"], "bootstrap": {"resamples": 200}}
    keys["datasets"] = {"train": {"path": train, "role": "train"}}
    return frame.assign(y=frame.y.mask(is_late)), spec | keys | {"features": ["x4", "c2", "c3"]}


def test_the_same_is_found_on_a_cluster(monkeypatch):
    # The rows then stay in their partitions.
    monkeypatch.setattr(cases, "STANDARD_ORDER_ROWS", 0)
    frame, spec = everything()

    def found(data):
        results = reportgen.evaluate(spec, data={"test": data})
        return {
            "overlaps": [each.rows for each in results.overlaps],
            "pending from": [each.pending_from for each in results.selective_labels],
            "moved": sum(info.moved for info in results.slices if info.dataset == "test"),
            **{id: results.finding(id).subjects for id in ("weak_segment", "inputs_shifted", "mix_changed")},
        }

    with Client(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"):
        on_cluster = found(dd.from_pandas(frame, npartitions=3))

    trained = spec["datasets"]["train"]["path"][["y", "p"]].drop_duplicates()
    assert on_cluster == found(frame)
    assert on_cluster == {
        "overlaps": [len(frame[frame["at"] < "2025-12"].merge(trained))],
        "pending from": ["2025-12-01"],
        "moved": 1,
        "weak_segment": ["c2 = e"],
        "inputs_shifted": ["c2", "x4"],
        "mix_changed": ["c2"],
    }
