"""s3:// on the server that `make test-all` starts on loopback, with made-up credentials."""

import gzip
import hashlib
import io
import os
import socket
import sys
import uuid
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from reportgen.read.text import delimited

CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}
FRAME = pd.DataFrame({"y": ["sick", "well"], "p": [0.9, 0.25]})
ENDPOINT = os.environ.get("REPORTGEN_TEST_S3")


class Bucket:
    def __init__(self):
        import s3fs

        self.system = s3fs.S3FileSystem(skip_instance_cache=True)
        self.name = uuid.uuid4().hex
        self.system.mkdir(self.name)

    def url(self, key):
        return f"s3://{self.name}/{key}"

    def put(self, key, content):
        self.system.pipe(f"{self.name}/{key}", content.encode() if isinstance(content, str) else content)
        return self.url(key)


@pytest.fixture
def bucket(read, monkeypatch, tmp_path):
    """Nothing of the machine's own set-up for AWS applies, and nothing asks its metadata service."""
    if not ENDPOINT:
        pytest.skip("`make test-all` starts an S3 server")
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    settings = {
        "ACCESS_KEY_ID": "made-up-key",
        "SECRET_ACCESS_KEY": "made-up-secret",
        "ENDPOINT_URL": ENDPOINT,
        "REGION": "us-east-1",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": str(tmp_path / "absent"),
        "SHARED_CREDENTIALS_FILE": str(tmp_path / "absent"),
        "REQUEST_CHECKSUM_CALCULATION": "when_required",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return Bucket()


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def test_every_format_reads_as_it_does_from_disk(read, bucket):
    files = {
        "a b.csv": FRAME.to_csv().encode(),
        "b.csv.gz": gzip.compress(FRAME.to_csv().encode()),
        "c.parquet": FRAME.to_parquet(),
        "d.json": FRAME.to_json(orient="records").encode(),
        "e.feather": saved(FRAME.to_feather),
        "f.xlsx": saved(lambda buffer: FRAME.to_excel(buffer, engine="openpyxl")),
        "g.npz": saved(lambda buffer: np.savez(buffer, y=["sick", "well"], p=FRAME.p)),
    }
    for name, content in files.items():
        bucket.put(f"all/{name}", content)
    table = read.inputs(bucket.url("all/*")).tables["test"]

    assert np.concatenate([chunk.scores["m"] for chunk in table.chunks]).tolist() == CLEAN["m"] * len(files)
    assert {s.name: s.sha256 for s in table.sources} == {
        n: hashlib.sha256(c).hexdigest() for n, c in files.items()
    }


def test_a_folder_is_listed_anew_for_each_build(read, bucket):
    bucket.put("t/day=1/part-0.parquet", FRAME[:1].to_parquet())
    bucket.put("t/_temporary/0/part-1.parquet", FRAME.to_parquet())
    bucket.put("t/_SUCCESS", "")
    assert read.columns(bucket.url("t/"))["m"] == [0.9]

    bucket.put("t/day=2/000000_0", FRAME[1:].to_parquet())
    assert read.columns(bucket.url("t"), slices="day") == {**CLEAN, "day": ["1", "2"]}


def test_a_delta_table(read, bucket, monkeypatch):
    from deltalake import write_deltalake

    write_deltalake("table", FRAME.assign(p=0.5), partition_by="y")
    write_deltalake("table", FRAME, partition_by="y", mode="overwrite")
    # Delta needs its log listed by name, as S3 does, and this server lists by age.
    for file in sorted(filter(Path.is_file, Path("table").rglob("*"))):
        bucket.put(file.as_posix(), file.read_bytes())

    assert read.columns(bucket.url("table")) == CLEAN
    assert "is a Delta table" in read.problem(bucket.url("table/*/*.parquet"))

    monkeypatch.setenv("AWS_ALLOW_HTTP", "false")
    problem = read.problem(bucket.url("table"))
    assert "cannot read the Delta table" in problem
    assert "x1b" not in problem


def test_on_a_cluster(read, bucket):
    from distributed import LocalCluster

    from reportgen.dask_workers import connect

    bucket.put("t/part-0.parquet", FRAME[:1].to_parquet())
    bucket.put("t/part-1.parquet", FRAME[1:].to_parquet())
    options = {
        "n_workers": 1,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, connect(cluster.scheduler_address) as read.workers:
        assert read.columns(bucket.url("t")) == CLEAN


def test_an_object_that_is_replaced_meanwhile(read, bucket, monkeypatch):
    url = bucket.put("d.csv", "y,p\nsick,0.9\nwell,0.2\n")
    split = delimited.DelimitedFile.partitions

    def replace_and_split(file):
        bucket.put("d.csv", "y,p\nsick,0.1\nwell,0.8\n")
        return split(file)

    monkeypatch.setattr(delimited.DelimitedFile, "partitions", replace_and_split)

    assert read.problem(url).startswith(f"{url}: the file changed")


class FlatStore(AbstractFileSystem):
    """Keys as S3 has them, which a server that keeps its objects as files cannot hold."""

    protocol = "flat"
    objects: ClassVar = {}

    def ls(self, path, detail=True, **options):
        prefix = self._strip_protocol(path) + "/"
        inside = [key.removeprefix(prefix).partition("/") for key in self.objects if key.startswith(prefix)]
        kinds = {(prefix + name, "directory" if slash else "file") for name, slash, _ in inside}
        return [
            {"name": name, "type": kind, "size": len(self.objects.get(name, b""))} for name, kind in kinds
        ]

    def find(self, path, maxdepth=None, withdirs=False, detail=False, **options):
        keys = [key for key in self.objects if key.startswith(self._strip_protocol(path) + "/")]
        return {key: self.info(key) for key in keys} if detail else keys

    def info(self, path, **options):
        if path in self.objects:
            return {"name": path, "type": "file", "size": len(self.objects[path])}
        if not self.find(path):
            raise FileNotFoundError(path)
        return {"name": path, "type": "directory", "size": 0}

    def cat_file(self, path, start=None, end=None, **options):
        return self.objects[path][start:end]


@pytest.mark.parametrize("path", ["b/t//d.parquet", "b/t//*.parquet", "b/t", "b/u", "b/u/"])
def test_keys_that_are_no_paths(read, monkeypatch, path):
    rows = FRAME.to_parquet()
    objects = {"b/t//d.parquet": rows, "b/u": b"", "b/u/day=1": b"", "b/u/day=1/d.parquet": rows}
    monkeypatch.setattr(FlatStore, "objects", objects)
    monkeypatch.setitem(sys.modules["fsspec.registry"]._registry, "flat", FlatStore)

    assert read.columns(f"flat://{path}") == CLEAN
    assert len(read.inputs(f"flat://{path}").tables["test"].sources) == 1


def test_a_host_in_the_url_reaches_the_driver(read, monkeypatch):
    class HostedStore(LocalFileSystem):
        protocol = "hosted"

        def __init__(self, host, **options):
            super().__init__(**options)

        @staticmethod
        def _get_kwargs_from_urls(url):
            return {"host": urlsplit(url).netloc}

        @classmethod
        def _strip_protocol(cls, url):
            return urlsplit(url).path

    monkeypatch.setitem(sys.modules["fsspec.registry"]._registry, "hosted", HostedStore)
    folder = "hosted://lake" + Path(read.file("y,p\nsick,x\n")).absolute().parent.as_posix()

    assert read.problem(f"{folder}/*.csv").startswith(f'{folder}/d.csv:2: "x"')


def test_faults(read, bucket, monkeypatch):
    url = bucket.put("d.csv", "y,p\nsick,0.9\nwell,x\n")
    assert read.problem(url).startswith(f'{url}:3: "x"')
    assert "there is no file s3://" in read.problem(bucket.url("other.csv"))

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    problem = read.problem(url)
    assert "credentials" in problem
    assert "hunter2" not in problem


def test_an_unreachable_store(read, bucket, monkeypatch):
    import s3fs

    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")

        assert "cannot read from the store: Could not connect" in read.problem(bucket.url("d.csv"))


@pytest.mark.parametrize(
    ("module", "url", "words"),
    [
        ("fsspec", "s3://bucket/d.csv", 'pip install ".[cloud]"'),
        ("s3fs", "s3://bucket/d.csv", 'pip install ".[cloud]"'),
        ("gcsfs", "gs://bucket/d.csv", "pip install gcsfs"),
        ("s3fs", "s4://bucket/d.csv", "no kind of store called s4://"),
    ],
)
def test_a_missing_driver_is_named_with_its_command(read, monkeypatch, module, url, words):
    monkeypatch.setitem(sys.modules, module, None)

    assert words in read.problem(url)
