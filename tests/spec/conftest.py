from pathlib import Path

import pytest

from reportgen.problems import InputError
from reportgen.spec.load import load_spec

BINARY = """\
label: y
positive_class: sick
models: {old: p, rule: {prediction: says}, new: q}
datasets:
  train: {path: train.csv, role: train}
  val: {path: val.csv, role: validation}
  test: test.csv
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a spec.yaml of `start`, which has seven lines unless it is given, and then `text`."""
    monkeypatch.chdir(tmp_path)

    def load(text="", start=BINARY, data=None):
        Path("spec.yaml").write_bytes((start + text).encode())
        return load_spec("spec.yaml", data)

    return load


@pytest.fixture
def refusal(load):
    """The problems of such a spec, as text."""

    def refusal(*arguments, **options):
        with pytest.raises(InputError) as error:
            load(*arguments, **options)
        return [str(problem) for problem in error.value.problems]

    return refusal
