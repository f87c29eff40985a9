import pytest

from reportgen.present.charts import compiled


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """Lists what is compiled, with `tmp_path` as the folder that keeps it."""
    made = []
    monkeypatch.setattr(compiled, "_folder", lambda: tmp_path)
    monkeypatch.setattr(compiled, "_compile", lambda *chart: made.append(chart) or {"chart": repr(chart)})
    return made


def in_a_new_process(*chart):
    return compiled.compiled.__wrapped__(*chart)


def test_a_chart_is_compiled_once_for_each_structure(compilations):
    charts = [("scores", (("scale", scale),)) for scale in ("log", "linear", "log")]
    assert [in_a_new_process(*chart) for chart in charts] == [{"chart": repr(chart)} for chart in charts]
    assert compilations == charts[:2]


@pytest.mark.parametrize("content", ["", "7", '["another release", {"chart": "stale"}]'])
def test_a_damaged_or_stale_file_is_made_anew(compilations, tmp_path, content):
    first = in_a_new_process("roc", ())
    [file] = tmp_path.iterdir()
    file.write_text(content)
    assert in_a_new_process("roc", ()) == in_a_new_process("roc", ()) == first
    assert len(compilations) == 2


def test_without_a_private_folder_nothing_is_kept(compilations, monkeypatch):
    monkeypatch.setattr(compiled, "_folder", lambda: None)
    assert in_a_new_process("roc", ()) == in_a_new_process("roc", ())
    assert len(compilations) == 2
