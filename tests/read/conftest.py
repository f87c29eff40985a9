from pathlib import Path

import numpy as np
import pytest

from reportgen.columns import recode
from reportgen.columns.inputs import load_inputs
from reportgen.problems import InputError
from reportgen.read import arrow, named_arrays, partitions
from reportgen.read.binary import parquet
from reportgen.read.origins import frames, join, streams
from reportgen.read.text import text_file
from reportgen.spec.load import load_spec
from reportgen.workers import Workers


class Reader:
    """Reads one dataset, by default as a spec with the label y, the positive class sick and the score p."""

    def __init__(self):
        self.workers = Workers()

    def inputs(self, dataset, **keys):
        spec = {"label": "y", "positive_class": "sick", "models": {"m": "p"}, "datasets": {"test": dataset}}
        return load_inputs(load_spec(spec | keys), self.workers)

    def columns(self, dataset, **keys):
        """The dataset's arrays as lists, by "label", "weight", "cluster", model and slice column."""
        table = self.inputs(dataset, **keys).tables["test"]
        parts = {}
        for chunk in self.workers.gather(table.chunks):
            named = {"label": chunk.label, "weight": chunk.weight, "cluster": chunk.cluster}
            named |= {name: np.array(table.slice_values[name])[codes] for name, codes in chunk.slices.items()}
            for name, values in (named | chunk.scores | chunk.predictions).items():
                if values is not None:
                    parts.setdefault(name, []).extend(values.tolist())
        return parts

    def problems(self, dataset, **keys):
        with pytest.raises(InputError) as error:
            self.inputs(dataset, **keys)
        return [str(problem) for problem in error.value.problems]

    def problem(self, dataset, **keys):
        (problem,) = self.problems(dataset, **keys)
        return problem

    def file(self, content, name="d.csv"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Reader()


@pytest.fixture
def small_chunks(monkeypatch):
    """Chunks of four rows, so that small inputs are split as large ones are."""
    for module in (named_arrays, arrow, frames, join, partitions, parquet, recode, streams, text_file):
        monkeypatch.setattr(module, "CHUNK_ROWS", 4)
