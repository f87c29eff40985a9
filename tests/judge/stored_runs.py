"""Runs that remember each other, with no files."""

from reportgen import pipeline
from reportgen.judge.conclude import conclude
from reportgen.measure.time.stored_runs import run_of
from reportgen.present.check_messages import add_messages


def after_runs(spec, frame, past):
    """The results of a run, which is then added to `past`."""
    loaded = pipeline.load(spec | {"history": "runs", "name": "runs"}, {"test": frame})
    results = conclude(pipeline.measure(loaded, None)[0], loaded.spec, past)
    add_messages(results)
    past.append(run_of(results))
    return results
