"""`reportgen init`: writes a first spec for the user's file, or a small example with its data."""

import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reportgen.first_spec.doubts import Answers, Ask, Gap, Settings, settle
from reportgen.first_spec.draft import NO_LABEL, NO_MODELS, draft_settings
from reportgen.first_spec.example import EXAMPLE_SPEC, example_data
from reportgen.first_spec.sample import Sample, read_samples
from reportgen.first_spec.spec_text import spec_text, summary
from reportgen.problems import InputError, Problem
from reportgen.spec.document import shown_path
from reportgen.spec.names import is_folder_name, listed, quoted


@dataclass(frozen=True)
class Starter:
    """The files that were written, the spec first, and what the user should know about them."""

    paths: list[Path]
    notes: list[str]
    has_gaps: bool = False


def write_starter(data: str | Path | None, folder: Path, ask: Ask | None = None) -> Starter:
    """Write a spec into `folder`, with a gap for each doubt that `ask` leaves. Nothing is overwritten."""
    if data is None:
        files = {folder / "example.yaml": EXAMPLE_SPEC, folder / "example.csv": example_data()}
        return Starter(_write_new(files), ["The example's data is synthetic."])
    name = re.sub(r"[^\w.-]+", "_", Path(Path(data).name.removesuffix(".gz")).stem).strip("._")
    name = name if is_folder_name(name) else "report"
    path = folder / f"{name}.yaml"
    _refuse_existing([path])
    samples = read_samples(str(data), folder)
    if len(samples) > 1:
        samples = [
            own for own in samples if not _lacking(settle(partial(draft_settings, own), None))
        ] or samples[:1]
    settings = settle(partial(_draft, samples), ask)
    if lacking := _lacking(settings):
        sample = samples[0]
        seen = f" among {listed(column.name for column in sample.columns)}" if sample.columns else ""
        mend = "A file needs a header, a column of actual classes, and one of scores or predicted classes. "
        mend += "If those are in two files, write `datasets: {test: {path: A, join: B, key: id}}` in a spec."
        raise InputError(Problem(f"found no column of {lacking}{seen}", mend, sample.name))
    written = _write_new({path: spec_text(name.replace("_", " "), settings)})
    has_gaps = any(isinstance(setting, Gap) for setting in settings.values())
    return Starter(written, list(summary(settings)), has_gaps)


def _draft(samples: list[Sample], answers: Answers) -> Settings:
    if len(samples) == 1:
        return draft_settings(samples[0], answers)
    options = {quoted(own.source.get("sheet") or own.source["rows"]): own for own in samples}
    return draft_settings(
        answers.choose("datasets", "Which table has the rows to evaluate?", options), answers
    )


def _lacking(settings: Settings) -> str | None:
    if settings["label"] is NO_LABEL:
        return "actual classes"
    return "scores or predictions" if settings["models"] is NO_MODELS else None


def _refuse_existing(paths: list[Path]) -> None:
    mend = "Nothing was written. Edit that file, or move it away first."
    if taken := [path for path in paths if os.path.lexists(path)]:
        raise InputError(Problem("this file already exists", mend, shown_path(path)) for path in taken)


def _write_new(files: dict[Path, str]) -> list[Path]:
    _refuse_existing(list(files))
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            mend = "Run the command in a folder that you can write to."
            raise InputError(
                Problem(f"cannot write the file: {error.strerror}", mend, shown_path(path))
            ) from None
    return list(files)
