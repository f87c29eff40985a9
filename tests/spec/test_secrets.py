"""Nothing of a database's URL, a query or a bucket's credentials is published or told."""

import pytest

URL = "postgresql://dana:hunter2@warehouse/scores"
QUERY = "select y, hunter2, p from warehouse"


def is_discreet(text):
    return not any(word in text for word in ("hunter2", "warehouse", "dana"))


def test_the_public_spec_names_no_source(load):
    loaded = load(
        f"""\
  live: {{database: "{URL}", query: "{QUERY}", key: id, join: [{{path: /home/dana/l.csv}}, ~dana/m.csv]}}
  lake: s3://warehouse/dana/scored/
""",
        data={"test": "abfs://dana@warehouse/today.csv"},
    )

    assert is_discreet(
        loaded.public_text + repr(loaded.spec.datasets["live"].model_copy(update={"join": []}))
    )
    assert all(name in loaded.public_text for name in ("l.csv", "m.csv", "scored", "today.csv", "database"))
    assert (loaded.spec.datasets["test"].path, loaded.frames) == ("abfs://dana@warehouse/today.csv", {})


@pytest.mark.parametrize(
    "entry",
    [
        URL,
        "postgresql+psycopg://warehouse/scores",
        "s3://dana:hunter2@warehouse/d.csv",
        "s3://dana:hun/ter2@warehouse/d.csv",
        "az://warehouse/d.csv?sig=hunter2",
        "https://warehouse/d.csv?token=hunter2",
        "{path: d.csv, key: id, join: 's3://dana:hunter2@warehouse/e.csv'}",
        f"{{database: '{URL}'}}",
        f"{{database: '{URL}', query: {QUERY}}}",
        f"{{database: '{URL}', query: select hunter2, dana, dana from warehouse, dana}}",
        f"{{database: ['{URL}'], query: ['{QUERY}']}}",
        f"{{database:{URL}}}",
        f"{{databse: '{URL}', querry: '{QUERY}'}}",
        f"{{database: '{URL}, query: x}}",
        f"{{database: '{URL}', query: x, where: '{QUERY}'}}",
        f"\n    database: {URL}\n    query: select y\n    from warehouse where dana",
        f"\n    database: {URL}\n    query: select y, dana: hunter2",
        f"\n    database {URL}",
    ],
)
def test_no_message_repeats_a_secret(refusal, entry):
    assert is_discreet("".join(refusal(f"  live: {entry}\n")))


def test_a_url_given_as_data_is_not_repeated_either(refusal):
    assert is_discreet("".join(refusal(data={"test": "s3://dana:hunter2@warehouse/d.csv"})))


@pytest.mark.parametrize("url", ["s3://warehouse", "s3://warehouse/", "abfs://dana@warehouse.example/"])
def test_a_whole_bucket_is_not_named_either(load, url):
    assert is_discreet(load(f"  lake: {url}\n").public_text)
