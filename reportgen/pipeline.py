"""From a spec to a report's files."""

from contextlib import nullcontext

from reportgen.problems import InputError
from reportgen.workers import Workers


def evaluate(spec, data, scheduler):
    from reportgen.data.load import load_inputs
    from reportgen.evaluation.run import evaluate_inputs
    from reportgen.spec.load import load_spec

    loaded = load_spec(spec, data)
    if scheduler or any(hasattr(value, "__dask_graph__") for value in (data or {}).values()):
        from reportgen.cluster import connect

        connection = connect(scheduler)
    else:
        connection = nullcontext(Workers())
    with connection as workers:
        return loaded, evaluate_inputs(loaded, load_inputs(loaded, workers), workers)


def build(spec, out, data, pdf, scheduler):
    loaded, results = evaluate(spec, data, scheduler)
    folder = out / results.name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(results.model_dump_json(), "utf-8")
    from reportgen.render.press import Press

    templates = loaded.spec.theme.templates
    with Press(pdf) as press:
        pages = press.render(results, loaded.base / templates if templates else None)
    for name, content in pages.files.items():
        (folder / name).write_bytes(content)
    if pages.problems:
        raise InputError(pages.problems)
    return results
