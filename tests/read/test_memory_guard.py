"""Data that will not fit is refused before it is read."""

import pyarrow as pa
import pytest

from reportgen import workers
from reportgen.read import memory
from reportgen.read.partitions import Request


@pytest.fixture
def free(monkeypatch):
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    return lambda count: monkeypatch.setattr(memory, "free_memory", lambda: [count])


def test_a_file(read, free):
    free(1000)

    assert "--scheduler" in read.problem(read.file("y,p\n" + "sick,unread\n" * 100))


def test_a_stream_stops_when_its_rows_no_longer_fit(read, free, small_chunks):
    free(1000)
    batches = iter([pa.record_batch({"y": ["sick"], "p": [0.5]})] * 1000)
    stream = pa.RecordBatchReader.from_batches(pa.schema({"y": pa.string(), "p": pa.float64()}), batches)

    assert "too many rows" in read.problem(stream)
    assert len(list(batches)) > 900


def test_a_join_is_expected_to_need_what_it_was_measured_to():
    # benchmarks/speed/join.py measured 710 to 720 MiB.
    needed = memory.to_join([5_000_000] * 2, Request(categories=("y",), numbers=("p",)))

    assert 720 << 20 < needed < 1 << 30


@pytest.mark.parametrize(
    ("membership", "root", "limit_file", "held"),
    [
        ("0::/jobs/nightly", "", "memory.max", "anon"),
        ("4:memory:/jobs/nightly", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_the_limit_of_an_outer_cgroup_holds(read, monkeypatch, tmp_path, membership, root, limit_file, held):
    for folder, limit, used in (("jobs", "5000", 3000), ("jobs/nightly", "max", 100)):
        read.file(f"{limit}\n", f"cgroup/{root}/{folder}/{limit_file}")
        read.file(f"file 900\n{held} {used}\n", f"cgroup/{root}/{folder}/memory.stat")
    monkeypatch.setattr(workers, "MEMBERSHIPS", tmp_path / read.file(membership, "memberships"))
    monkeypatch.setattr(workers, "CGROUPS", tmp_path / "cgroup")

    assert min(memory.free_memory()) == 2000
