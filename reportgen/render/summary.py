"""Page 1 in brief: for a pull-request comment, and for a notebook."""

from reportgen.render.text import markdown, prose
from reportgen.results import Results


def summary_markdown(results: Results) -> str:
    return f"## {markdown(results.title)}\n"


def summary_html(results: Results) -> str:
    return f"<h3>{prose(results.title)}</h3>"
