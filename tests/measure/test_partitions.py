"""However the rows are partitioned, and wherever they are evaluated, the figures are the same."""

import dask.dataframe as dd
import pytest
from distributed import Client, LocalCluster
from sklearn import metrics as sk

import reportgen
from reportgen.measure import cases
from reportgen.measure.cuts import ordering
from reportgen.measure.run import evaluate_inputs
from reportgen.measure.sums import ranking
from tests.measure.samples import (
    BINARY_SPEC,
    CLASS_SPEC,
    LABEL_SPEC,
    assert_same_figures,
    find,
    patients,
    posts,
    specimens,
)

SPEC = BINARY_SPEC | {
    "models": {"m": "p", "rival": "q"},
    "slices": ["region"],
    "costs": {"false_positive": 1, "false_negative": 4},
    "thresholds": [
        0.5,
        {"name": "screen", "min_sensitivity": 0.9, "chosen_on": "test"},
        {"name": "sure", "min_precision": 0.8, "chosen_on": "test"},
        {"name": "mcc", "maximize": "mcc", "chosen_on": "test"},
        {"name": "cheap", "minimize": "cost", "chosen_on": "test"},
        {"name": "budget", "top": 500},
    ],
    "bootstrap": {"resamples": 200},
}
# One model's scores are nearly all distinct and the other's heavily tied. Some partitions hold one class.
FRAME = (
    patients(6000, decimals=9).assign(q=lambda frame: frame.q.round(1)).sort_values("y", ignore_index=True)
)
DESIGNS = pytest.mark.parametrize(
    ("frame", "spec"),
    [
        (FRAME, SPEC),
        (FRAME, SPEC | {"weight": "w", "cluster": "ward"}),
        (specimens(3000), CLASS_SPEC | {"slices": ["w"], "bootstrap": {"resamples": 200}}),
        (
            FRAME.assign(n=1 + 50 * FRAME.w, amount=FRAME.ward),
            SPEC | {"count": "n", "costs": {"false_positive": 90, "false_negative": {"column": "amount"}}},
        ),
        (posts(2500), LABEL_SPEC | {"slices": ["forum"], "bootstrap": {"resamples": 200}}),
    ],
    ids=["plain", "weights and clusters", "many classes", "counts and amounts", "several labels"],
)


@pytest.fixture(autouse=True)
def few_rows_count_as_many(monkeypatch):
    monkeypatch.setattr(cases, "STANDARD_ORDER_ROWS", 0)


@pytest.fixture
def small_stretches(monkeypatch):
    """Call it to have the score scale cut into several stretches from then on."""

    def apply():
        monkeypatch.setattr(ordering, "CHUNK_ROWS", 1100)
        monkeypatch.setattr(ordering, "BUNDLE", 3)
        monkeypatch.setattr(ranking, "STRETCH_ROWS", 1100)
        monkeypatch.setattr(ranking, "BUNDLE", 3)

    return apply


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running


def stored(frame, folder, parts=4):
    for number in range(parts):
        frame.iloc[len(frame) * number // parts : len(frame) * (number + 1) // parts].to_parquet(
            folder / f"{number}.parquet"
        )
    return {"test": folder}


@DESIGNS
def test_partitions_and_stretches_change_nothing(frame, spec, small_stretches):
    whole = reportgen.evaluate(spec, data={"test": frame})
    small_stretches()
    parted = reportgen.evaluate(spec, data={"test": dd.from_pandas(frame, npartitions=7)})

    assert_same_figures(whole, parted, fields=("value", "p_value"))
    assert_same_figures(whole, parted, tolerance=1e-5)
    assert [row.upper for row in parted.slice_differences] == pytest.approx(
        [row.upper for row in whole.slice_differences], abs=1e-5
    )
    assert [curves.sweep for curves in parted.curves] == [curves.sweep for curves in whole.curves]


@DESIGNS
def test_a_cluster_gives_the_local_results(frame, spec, cluster, small_stretches, tmp_path, monkeypatch):
    whole = reportgen.evaluate(spec, data={"test": frame})
    small_stretches()
    stored(frame, tmp_path)
    # The workers were started in another folder.
    monkeypatch.chdir(tmp_path)
    remote = reportgen.evaluate(spec, data={"test": "*.parquet"}, scheduler=cluster.scheduler_address)

    assert_same_figures(whole, remote, tolerance=1e-5)


def test_a_dask_frame_uses_the_current_client_and_no_rows_return_to_it(cluster, monkeypatch):
    from dask.sizeof import sizeof

    frame, largest = patients(400_000, decimals=9), []
    gather = Client.gather

    def watched(client, futures, **options):
        values = gather(client, futures, **options)
        parts = (part for value in values for part in (value if type(value) is tuple else [value]))
        largest.extend(sizeof(part) for part in parts if not getattr(part, "ndim", 0) > 1)
        return values

    monkeypatch.setattr(Client, "gather", watched)
    spec = BINARY_SPEC | {"models": {"m": {"score": "p", "probability": False}}, "thresholds": [0.5]}
    with Client(cluster):
        results = reportgen.evaluate(spec, data={"test": dd.from_pandas(frame[["y", "p"]], npartitions=2)})

    assert find(results, "roc_auc").value == pytest.approx(
        sk.roc_auc_score(frame.y == "sick", frame.p), rel=1e-12
    )
    # Apart from tallies, whose size is fixed, nothing takes even one byte for each row of a partition.
    assert 0 < max(largest) < 200_000


def test_the_local_scheduler(tmp_path):
    data = stored(FRAME, tmp_path)

    assert_same_figures(
        reportgen.evaluate(BINARY_SPEC, data=data),
        reportgen.evaluate(BINARY_SPEC, data=data, scheduler="local"),
    )


def test_a_cluster_names_the_line_of_a_bad_value(cluster, tmp_path):
    (tmp_path / "a.csv").write_text("y,p\nsick,0.9\nwell,0.1\n")
    (tmp_path / "b.csv").write_text("y,p\nsick,0.9\nwell,high\n")

    with pytest.raises(reportgen.InputError, match=r"b\.csv:3"):
        reportgen.evaluate(
            BINARY_SPEC, data={"test": tmp_path / "*.csv"}, scheduler=cluster.scheduler_address
        )


def test_a_worker_killed_mid_run_costs_only_time(cluster, small_stretches, tmp_path):
    import psutil

    from reportgen.columns.inputs import load_inputs
    from reportgen.dask_workers import connect
    from reportgen.spec.load import load_spec

    whole = reportgen.evaluate(SPEC, data={"test": FRAME})
    small_stretches()
    loaded, killed = load_spec(SPEC, stored(FRAME, tmp_path)), []

    def kill_the_worker_with_most_data(stage):
        if stage == "Measuring test":
            held = {
                worker.pid: len(cluster.scheduler.workers[worker.worker_address].has_what)
                for worker in cluster.workers.values()
            }
            killed.append(max(held.values()))
            psutil.Process(max(held, key=held.get)).kill()

    with connect(cluster.scheduler_address) as workers:
        survived = evaluate_inputs(
            loaded, load_inputs(loaded, workers), workers, kill_the_worker_with_most_data
        )

    assert killed[0] > 0
    assert_same_figures(whole, survived, tolerance=1e-5)


def test_an_address_that_is_none_is_refused():
    with pytest.raises(reportgen.InputError, match="cannot reach a Dask scheduler"):
        reportgen.evaluate(BINARY_SPEC, data={"test": FRAME}, scheduler="nonsense://127.0.0.1:1")
