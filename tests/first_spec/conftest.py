from pathlib import Path

import pandas as pd
import pytest

from reportgen.first_spec.starter import write_starter
from reportgen.spec.load import load_spec


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def init():
    """Runs `init` on a file, or on columns saved as one, picking each answer by words that it holds."""

    def run(data, *answers, folder="."):
        if not isinstance(data, str | Path):
            pd.DataFrame(data).to_csv("d.csv", index=False)
            data = "d.csv"
        waiting = list(answers)

        def ask(question, options):
            assert waiting, f"{question} {options}"
            words = waiting.pop(0)
            return next(place for place, option in enumerate(options) if words in option)

        path = write_starter(data, Path(folder), ask).paths[0]
        assert not waiting, path.read_text()
        # No test here is about intervals.
        path.write_text(path.read_text("utf-8") + "bootstrap: {resamples: 2}\n", "utf-8")
        return load_spec(path).spec

    return run
