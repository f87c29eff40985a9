"""The Python interface."""

from pathlib import Path

from reportgen import pipeline
from reportgen.results import Results


def evaluate(spec, data=None, *, scheduler=None):
    return pipeline.evaluate(spec, data, scheduler)[1]


def build(spec, out="out", data=None, *, pdf=True, scheduler=None):
    return pipeline.build(spec, Path(out), data, pdf, scheduler)


def load(path):
    return Results.model_validate_json(Path(path).read_bytes())
