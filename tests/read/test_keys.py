"""A `key` without a join."""

import pandas as pd
import pytest


def keyed(path, **keys):
    return {"path": path, "key": "id", **keys}


def rows(*keys):
    return "id,y,p\n" + "".join(f"{key},sick,0.5\n" for key in keys)


def test_distinct_keys_pass_even_if_only_letter_case_tells_them_apart(read, small_chunks):
    assert len(read.columns(keyed(read.file(rows("a", "A", "01", "1", *range(2, 20)))))["m"]) == 22


def test_a_repeated_key_names_both_lines_and_counts_the_rows(read, small_chunks):
    problem = read.problem(keyed(read.file(rows(*range(20), " 7.0", 3, 3))))

    assert problem.startswith(
        'd.csv:22: the key " 7.0" in column "id" is repeated from line 9 (and 2 more rows'
    )


def test_a_key_that_two_files_share(read):
    read.file(rows(1, 2), "in/a.csv")
    pd.DataFrame({"id": [3.0, 2.0], "y": "well", "p": 0.1}).to_parquet("in/b.parquet")

    assert read.problem(keyed("in/*")).startswith(
        'in/b.parquet: row 2: the key "2" in column "id" is repeated from line 3 of in/a.csv'
    )


@pytest.mark.parametrize("key", ["", "NA"])
def test_a_missing_key(read, key):
    assert read.problem(keyed(read.file(rows(1, key, key)))).startswith(
        'd.csv:3: the key in column "id" is missing'
    )


def test_rows_that_where_leaves_out_may_share_a_key(read):
    path = read.file("id,y,p,model\n1,sick,0.9,a\n1,sick,0.6,b\n2,well,0.25,a\n,well,0.1,b\n")

    assert read.columns(keyed(path, where={"model": "a"}))["m"] == [0.9, 0.25]


def test_the_keys_column_must_be_there(read):
    assert 'there is no column "id"' in read.problem(keyed(read.file("y,p\nsick,1\n")))
