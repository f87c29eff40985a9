"""A folder or a glob gives exactly the rows that the table's own tools would, as they were when hashed."""

import hashlib
import json
import os
import string
import struct
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from reportgen.read.binary import parquet
from reportgen.read.files import expand_path, file_digest, is_live
from reportgen.read.text import delimited

CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}
FRAME = pd.DataFrame({"y": ["sick", "well"], "p": [0.9, 0.25]})
FIRST, SECOND, STALE = (rows.to_parquet(index=False) for rows in (FRAME[:1], FRAME[1:], FRAME.assign(p=0.5)))


def folder(read, files):
    for name, content in files.items():
        read.file(content, f"t/{name}")


@pytest.mark.parametrize("path", ["t", "t/*", "t/**", "t/**/*", "?"])
@pytest.mark.parametrize(
    "files",
    [
        {"000000_0": FIRST, "part-1.parquet": SECOND},
        {"a/20240105_120000_00001_abcde": FIRST, "b/scores.parquet.gzip": SECOND},
        {"_day=1/a.parquet": FIRST, "_day=2/a.parquet": SECOND, "_temporary/0/a.parquet": STALE},
        {"a.parquet": FIRST, "b.parquet": SECOND, "c.parquet": "", "d.parquet._COPYING_": STALE},
        {"a.parquet": FIRST, "b.parquet": SECOND, "_started_1": "", "_committed_1": "{}", ".a.crc": "x"},
        {"part-0.csv": "y,p\nsick,0.9\n", "part-1.csv": "", "part-2.csv": "y,p\nwell,0.25", "_SUCCESS": ""},
        {"part-0.parquet": FIRST, "part-1.parquet": SECOND, "_old.parquet": STALE, "_metadata.json": "{}"},
    ],
)
def test_parts_are_read_and_by_products_are_not(read, path, files):
    folder(read, files)

    assert read.columns(path) == CLEAN


def test_a_glob_reads_what_it_asks_for_by_name(read):
    folder(read, {"_staging/_a.csv": "y,p\nsick,0.9\n", "_staging/b.csv": "y,p\nwell,0.25\n"})

    assert read.columns("t/_staging/*.csv") == read.columns("t/_*/*") == CLEAN


def test_a_folders_name_is_a_column_in_any_format(read):
    folder(read, {"y=sick/part-0.csv": "p\n0.9\n", "y=well/part-0.json": '{"p": 0.25}\n'})

    assert read.columns("t") == CLEAN


def test_notes_are_left_but_other_data_is_not_dropped_in_silence(read):
    folder(read, {"a.parquet": FIRST, "b.parquet": SECOND, "README.md": "Scores", "schema.json": "{}"})
    assert read.columns("t") == CLEAN

    for stray in ("part-3.csv", "late.csv", "a.parquet.bak"):
        folder(read, {stray: STALE})
        assert f"holds t/{stray} beside" in read.problem("t")


def test_parts_that_are_all_empty(read):
    folder(read, {"a.csv": "", "b.csv": "\n"})

    assert "the file is empty" in read.problem("t/*.csv")


def test_links_are_followed_once(read):
    read.file(FIRST, "t/day=1/a.parquet")
    read.file(SECOND, "elsewhere/a.parquet")
    for link, target in {"t/day=2": "../elsewhere", "t/latest": "day=1", "t/day=1/up": ".."}.items():
        Path(link).symlink_to(target)
    assert read.columns("t") == read.columns("t/*/*.parquet") == CLEAN

    Path("t/b.parquet").symlink_to("gone.parquet")
    assert read.problem("t").startswith("t/b.parquet: cannot read")


def test_databricks_writes_count_only_once_committed(read):
    old, new, failed = (f"part-00000-tid-{write}-abc-c000.parquet" for write in (1, 2, 3))
    markers = {f"_started_{write}": "" for write in (1, 2, 3)}
    markers |= {"_committed_1": json.dumps({"added": [old], "removed": []})}
    markers |= {"_committed_2": json.dumps({"added": [new], "removed": [old]})}
    folder(read, {old: STALE, new: FRAME.to_parquet(), failed: STALE, **markers})

    assert read.columns("t") == read.columns("t/*") == CLEAN


@pytest.mark.parametrize("path", ["t/data", "t/data/*.parquet", "t/**/*.parquet", "."])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("metadata/00001-abc.metadata.json", "an Iceberg"),
        (".hoodie/hoodie.properties", "a Hudi"),
        ("_spark_metadata/0", "a Spark streaming"),
        ("_delta_log/00000000000000000000.json", "a Delta"),
    ],
)
def test_the_files_of_a_table_with_a_log_are_refused(read, path, log, kind):
    folder(read, {"data/a.parquet": FIRST, "data/b.parquet": STALE, log: "{}"})

    assert f"t is {kind} table" in read.problem(path)


def test_the_latest_version_of_a_delta_table(read):
    rows = FRAME.assign(region=["New York/NY 100%", None])
    write_deltalake("t", rows.assign(p=0.5), partition_by="region")
    write_deltalake("t", rows[:1], partition_by="region", mode="overwrite")
    write_deltalake("t", rows[1:].assign(device="phone"), mode="append", schema_mode="merge")
    columns = read.columns("t", slices=["region", "device"])

    assert sorted(zip(*(columns[name] for name in ("m", "label", "region", "device")), strict=True)) == [
        (0.25, 0, "(blank)", "phone"),
        (0.9, 1, "New York/NY 100%", "(blank)"),
    ]
    assert is_live(Path(), "t")
    assert expand_path(Path(), "t") == []
    assert read.problem("t", slices="regoin").startswith('t: there is no column "regoin"')


def test_a_delta_table_whose_columns_are_mapped(read):
    rows = pa.table({"id": [1, 2, 3], "p": [0.9, 0.5, 0.25], "y": ["sick", "sick", "well"]})
    write_deltalake("t", rows, configuration={"delta.columnMapping.mode": "name"})
    DeltaTable("t").delete("id = 2")
    (source,) = read.inputs("t").tables["test"].sources

    assert read.columns("t") == CLEAN
    assert (source.name, source.rows, len(source.sha256)) == ("t", 2, 64)


def test_a_row_that_a_deletion_vector_hides(read):
    rows = pa.table({"p": [0.9, 0.5, 0.25], "y": ["sick", "sick", "well"]})
    write_deltalake("t", rows, configuration={"delta.enableDeletionVectors": "true"})
    log = map(json.loads, Path("t/_delta_log/00000000000000000000.json").read_text().splitlines())
    (added,) = (action["add"] for action in log if "add" in action)
    # deltalake writes none. By Delta's protocol: a magic number and a Roaring bitmap of row 1, in Z85.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
    z85 = string.digits + string.ascii_letters + ".-:+=^!/*?&<>()[]{}@%$#"
    words = struct.unpack(">9I", bitmap + b"\0\0")
    inline = "".join(z85[word // 85**power % 85] for word in words for power in range(4, -1, -1))
    vector = {"storageType": "i", "pathOrInlineDv": inline, "sizeInBytes": len(bitmap), "cardinality": 1}
    actions = [
        {"remove": {"path": added["path"], "dataChange": True}},
        {"add": added | {"deletionVector": vector}},
    ]
    read.file("\n".join(map(json.dumps, actions)), "t/_delta_log/00000000000000000001.json")

    assert read.columns("t") == CLEAN


def test_delta_faults(read, monkeypatch):
    write_deltalake("t", FRAME)
    DeltaTable("t").delete()
    assert "there are no rows" in read.problem("t")

    read.file("{", "t/_delta_log/00000000000000000001.json")
    assert read.problem("t").startswith("t: cannot read the Delta table")

    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert 'pip install ".[delta]"' in read.problem("t")


def overwrite_keeping_time(path, content):
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("owner", "step"),
    [(delimited.DelimitedFile, "partitions"), (delimited.DelimitedPartition, "_parse_regular")],
)
@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_bytes(b"y,p\nsick,0.9\nwell,0.25\nsick,0.1\n"),
        lambda path: path.write_bytes(b"y,"),
        lambda path: overwrite_keeping_time(path, b"y,p\nsick,0.1\nwell,0.75\n"),
    ],
)
def test_a_file_that_changes_while_it_is_read_is_refused(read, monkeypatch, owner, step, change):
    path = Path(read.file("y,p\nsick,0.9\nwell,0.25\n"))
    original = getattr(owner, step)
    monkeypatch.setattr(owner, step, lambda *arguments: (change(path), original(*arguments))[1])

    assert read.problem("d.csv").startswith("d.csv: the file changed while it was being read")


def test_a_parquet_file_that_is_replaced_after_its_footer_was_read(read, monkeypatch):
    read.file(FRAME.to_parquet(), "d.parquet")
    split = parquet.ParquetFile.partitions
    monkeypatch.setattr(
        parquet.ParquetFile,
        "partitions",
        lambda file: (Path(read.file(STALE)).replace("d.parquet"), split(file))[1],
    )

    assert "changed while" in read.problem("d.parquet")


def test_a_hash_is_never_of_earlier_content(read):
    path = Path(read.file("y,p\nsick,0.9\n"))
    for content in (b"y,p\nsick,0.1\n", b"y,p\nsick,0.2\n"):
        file_digest(path)
        overwrite_keeping_time(path, content)

        assert read.inputs("d.csv").tables["test"].sources[0].sha256 == hashlib.sha256(content).hexdigest()
