"""The Jinja environment of every page, in which a user's templates shadow the built-in ones."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
)
from jinja2.bccache import Bucket
from jinja2.debug import rewrite_traceback_stack
from markupsafe import Markup

from reportgen.present import grammar, numbers, tables, text
from reportgen.present.fonts import font_faces
from reportgen.present.results_view import side
from reportgen.problems import InputError, Problem
from reportgen.version import VERSION

BUILT_IN = Path(str(files("reportgen.templates")))
FILTERS = {
    # Of a row.
    "figure": numbers.figure,
    "interval": numbers.interval,
    "with_interval": numbers.with_interval,
    "aside": numbers.aside,
    "size": numbers.size,
    "distance": numbers.distance,
    "bound": numbers.bound,
    "side": side,
    "cell": tables.interval_cell,
    # Of a number.
    "percent": numbers.percent,
    "number": numbers.number,
    "cases": numbers.count,
    "score": numbers.score,
    "exact": numbers.exact,
    "short_cut": numbers.short_cut,
    "stated": numbers.stated,
    "limit": numbers.limit,
    "p_equals": numbers.p_equals,
    "counted": grammar.counted,
    "spelled": grammar.spelled,
    # Of a metric's id.
    "label": grammar.label,
    "heading": grammar.heading,
    "term": grammar.term,
    "declared": numbers.declared,
    # Of text.
    "day": numbers.day,
    "period": numbers.period,
    "prose": text.prose,
    "name": text.name_html,
    "quoted": text.class_html,
    "verbatim": text.verbatim_html,
    "tidy": text.tidy,
    "each": lambda items, macro: map(macro, items),
    "listed": grammar.listed,
    "capital": grammar.capital,
}


class CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes longer than running them. A full disk only costs that time again."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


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
        finalize=_finalize,
        extensions=["jinja2.ext.do"],
        # Folding constants costs a fifth of the compiling and saves nothing here.
        optimized=False,
    )
    # Jinja keeps them in a private folder of the temporary one, and refuses one that is not private.
    with suppress(OSError, RuntimeError):
        jinja.bytecode_cache = CompiledTemplates(pattern=f"reportgen-{VERSION}-%s.cache")
    jinja.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    jinja.filters.update(FILTERS)
    jinja.tests["difference"] = numbers.is_difference
    jinja.globals.update(
        font_faces=lambda: Markup(font_faces()),
        Table=tables.Table,
        Cell=tables.Cell,
        Text=tables.text_column,
    )
    return jinja


def _finalize(value: object) -> object:
    """A macro's last line break would part its words from the full stop after them."""
    if isinstance(value, Markup):
        return value.strip(" \n")
    return text.plain(value) if isinstance(value, str) else value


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
        # Jinja makes the frames name templates and their lines when it renders one, but not when it runs one
        # as a module.
        frames = traceback.extract_tb(rewrite_traceback_stack().__traceback__)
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
