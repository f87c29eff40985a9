"""Builds the wheel, installs it alone in a new environment, and makes reports outside the checkout."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main(folder: Path) -> None:
    run = partial(subprocess.run, cwd=folder, check=True)
    run([sys.executable, "-m", "build", "--quiet", "--outdir", "dist", ROOT])
    run([sys.executable, "-m", "venv", "env"])
    (wheel,) = folder.glob("dist/*.whl")
    run([folder / "env/bin/pip", "install", "--quiet", "--constraint", ROOT / "requirements.lock", wheel])

    shutil.copytree(ROOT / "specs", folder / "specs")
    run([folder / "env/bin/reportgen", "build", "specs/loans.yaml", "specs/jobs.yaml"])
    run([folder / "env/bin/reportgen", "init"])
    for name in ("loans", "jobs"):
        for file, start in (("index.html", b"<!doctype html>"), ("report.pdf", b"%pdf")):
            if not (folder / "out" / name / file).read_bytes().lstrip().lower().startswith(start):
                sys.exit(f"{wheel.name} made a faulty {name}/{file}")
    print(f"{wheel.name} builds HTML and PDF.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
