"""How each build of one command ended, in Markdown: what failed first, then a line for each other report."""

from collections.abc import Mapping
from pathlib import Path

from reportgen.present.text import markdown
from reportgen.problems import counted
from reportgen.publish.brief import Alert, Brief, alert_label, concerns, has_passed
from reportgen.publish.output import Outcome, Report

NO_VERDICT = "The build failed, so there is no verdict. Its log gives the cause."


def job_summary(outcomes: Mapping[Path, Outcome]) -> bytes:
    """A report that stays in the site after its build failed is not in it: its verdict is an old one."""
    reports = [outcome for outcome in outcomes.values() if isinstance(outcome, Report)]
    blocks = [
        f"## Not built: {markdown(spec.name)}\n\n{NO_VERDICT}"
        for spec, outcome in outcomes.items()
        if isinstance(outcome, Exception)
    ]
    blocks += [_in_full(report) for report in sorted(reports, key=_urgency) if _needs_attention(report)]
    lines = [_in_a_line(report) for report in reports if not _needs_attention(report)]
    if blocks and lines:
        blocks.append("## The other reports")
    return ("\n\n".join(filter(None, [*blocks, "\n".join(lines)])) + "\n").encode()


def _needs_attention(report: Report) -> bool:
    return bool(report.problems) or not has_passed(report.brief)


def _urgency(report: Report) -> tuple[bool, bool]:
    """Failures before inconclusive checks, and new ones before those that stand."""
    is_old_news = all(alert["is_standing"] for alert in report.brief["alerts"] if not alert["is_warning"])
    return report.brief["verdict"] != "fail", is_old_news


def _in_full(report: Report) -> str:
    brief = report.brief
    items = list(map(_alert, brief["alerts"]))
    if brief["more_alerts"]:
        items.append(f"And {brief['more_alerts']:,} more.")
    for clue in brief["clues"]:
        words = (
            f"**Clue: {markdown(clue['statement'])}**",
            markdown(clue["text"]),
            markdown(clue["next_step"]),
        )
        items.append(" ".join(filter(None, words)))
    if report.problems:
        items.append("**Its PDF could not be made.** The log gives the cause.")
    as_of = f", as of {brief['as_of']}" if brief["as_of"] else ""
    heading = f"## {_verdict(brief)}: {_title(report)}{as_of}"
    return "\n\n".join(filter(None, [heading, "\n".join(f"- {item}" for item in items), _tally(brief)]))


def _in_a_line(report: Report) -> str:
    brief = report.brief
    words = [f"- **{_verdict(brief)}:** {_title(report)}.", _tally(brief), *map(_alert, brief["alerts"])]
    if found := concerns(brief):
        words += [f"{counted(len(found), 'concern')}:", *(markdown(each["statement"]) for each in found)]
    return " ".join(filter(None, words))


def _alert(alert: Alert) -> str:
    note = f" Note: {markdown(alert['note'])}" if alert["note"] else ""
    return f"**{alert_label(alert)}:** {markdown(alert['message'])}{note}"


def _verdict(brief: Brief) -> str:
    return (brief["verdict"] or "no checks").capitalize()


def _title(report: Report) -> str:
    title, name = report.brief["title"], report.folder.name
    return markdown(title if title == name else f"{title} ({name})")


def _tally(brief: Brief) -> str:
    return f"{brief['tally']}." if brief["tally"] else ""
