"""The Jinja environment of every page, in which a user's templates shadow the built-in ones."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
)
from markupsafe import Markup

from reportgen.problems import InputError, Problem
from reportgen.render import numbers, text
from reportgen.render.fonts import font_faces

BUILT_IN = Path(str(files("reportgen.templates")))


def environment(templates: Path | None = None) -> Environment:
    """Built-in templates are also called `builtin/NAME`, so that an override can extend its original."""
    # A user's files may change between reports, so only the built-in ones stay compiled.
    return _built_in() if templates is None else _create([templates, BUILT_IN])


@cache
def _built_in() -> Environment:
    return _create([BUILT_IN])


def _create(folders: list[Path]) -> Environment:
    originals = PrefixLoader({"builtin": FileSystemLoader(BUILT_IN)})
    jinja = Environment(
        loader=ChoiceLoader([FileSystemLoader(folders, encoding="utf-8-sig"), originals]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: text.plain(value) if type(value) is str else value,
    )
    jinja.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    jinja.filters.update(
        prose=text.prose,
        figure=numbers.figure,
        interval=numbers.interval,
        with_interval=numbers.with_interval,
        day=numbers.day,
    )
    jinja.globals.update(font_faces=lambda: Markup(font_faces()))
    return jinja


@contextmanager
def blaming(templates: Path | None) -> Iterator[None]:
    """Turn a failure in a user's template into a problem with its file and line."""
    try:
        yield
    except Exception as error:
        if templates is None:
            raise
        if isinstance(error, UnicodeDecodeError):
            raise InputError(
                Problem("a template is not UTF-8 text", "Save it as UTF-8.", str(templates))
            ) from None
        # Jinja rewrites tracebacks so that frames name templates and their lines.
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [
            frame for frame in frames if Path(frame.filename).resolve().is_relative_to(templates.resolve())
        ]
        if not theirs:
            raise
        cause = f"there is no template {error.name}" if isinstance(error, TemplateNotFound) else str(error)
        mend = "docs/themes.md lists the templates and what they receive."
        raise InputError(
            Problem(
                f"the template failed: {cause.splitlines()[0]}", mend, theirs[-1].filename, theirs[-1].lineno
            )
        ) from None
