"""docs/methods.md stays in step with the declared metrics."""

from pathlib import Path

from reportgen.stats.tasks import TASKS

PAGE = (Path(__file__).parents[2] / "docs/methods.md").read_text("utf-8")


def test_the_tables_list_every_metric_and_no_other():
    def row(metric):
        formula = metric.formula.replace("|", r"\|")
        return f"| `{metric.id}` | {metric.label} | {formula} |".replace("|  |", "| |")

    listed = [line for line in PAGE.partition("## Intervals")[0].splitlines() if line.startswith("| `")]

    assert sorted(listed) == sorted(
        {row(metric) for task in TASKS.values() for metric in task.metrics.values()}
    )
