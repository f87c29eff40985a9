"""The recipes for pytest, MLflow and a chat channel, run as they are printed."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs/recipes.md").read_text("utf-8")
SNIPPETS = dict(re.findall(r"(?s)## ([^\n]+)\n\n```(?:py|sh)\n(.*?)```", PAGE))
CHECK = "checks: [{{name: Catches fraud, metric: sensitivity, min: {}, note: Ask the risk team}}]\n"


def test_the_pytest_recipe_fails_with_the_checks_name_and_note(project):
    names = {}
    exec(SNIPPETS["In pytest"], names)
    test = names["test_the_model_is_fit_to_ship"]
    project.spec(more=CHECK.format(0.2))
    test()

    project.spec(more=CHECK.format(0.99))
    with pytest.raises(AssertionError, match=r"Catches fraud.*80\.0%.*Ask the risk team"):
        test()


def test_the_mlflow_recipe_logs_figures_verdict_and_page(project, drawn, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", os.environ.get("REPORTGEN_TEST_MLFLOW", "sqlite:///mlflow.db"))
    mlflow = pytest.importorskip("mlflow")
    project.spec(more=CHECK.format(0.99))
    exec(SNIPPETS["Logging to MLflow"], {})
    run = mlflow.last_active_run()

    assert run.data.metrics["sensitivity_lower"] < run.data.metrics["sensitivity"] == 8 / 10
    assert run.data.tags["verdict"] == "fail"
    assert [file.path for file in mlflow.MlflowClient().list_artifacts(run.info.run_id)] == ["index.html"]


@pytest.fixture
def channel(monkeypatch):
    """A webhook on loopback, and the messages that it has been sent."""
    messages = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            messages.append((self.headers["Content-Type"], json.loads(body)))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        monkeypatch.setenv("WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/hook")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield messages
        server.shutdown()


@pytest.mark.skipif(not (shutil.which("jq") and shutil.which("curl")), reason="needs jq and curl")
@pytest.mark.parametrize(("least", "status"), [(0.2, 0), (0.99, 1)])
def test_the_chat_recipe_posts_only_a_failure_and_keeps_the_status(project, drawn, channel, least, status):
    project.spec("specs/fraud.yaml", CHECK.format(least), title='Modèle "B"', data="../fraud.csv")
    # Built here with quick pages, so that the script's own build is skipped.
    project.run("build")
    script = (
        f'reportgen() {{ "{sys.executable}" -m reportgen "$@"; }}\n{SNIPPETS["Posting to a chat channel"]}'
    )

    assert subprocess.run(["sh", "-c", script], capture_output=True, check=False).returncode == status
    assert channel == [("application/json", {"text": project.read("job.md")})] * status
    assert ("Ask the risk team" in project.read("job.md")) == bool(status)
