"""Of three or more classes, or of several labels, is one found less often than the others?"""

import numpy as np

from reportgen.judge.findings.against_rest import AgainstRest
from reportgen.judge.findings.judging import headline_row, needed_z, overall
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Row
from reportgen.stats.tasks import TASKS


def weak_class(results: Results) -> Finding | None:
    """Each class's sensitivity against the mean of the others'. Subjects: the weak classes.

    Evidence: `own`, `rest` and `difference` of the most pressing class if it is weak, and otherwise `lowest`.
    Details of that class: its `cases`, how many are `found`, the class that it is most often `taken_for`, and
    how many are so `mistaken`. The last two are absent if it has no mistakes, or is a label.
    """
    metric = TASKS[results.task].per_class["sensitivity"]
    rows = [headline_row(results, metric.id, class_name=name) for name in results.classes]
    defined = [row for row in rows if row and row.value is not None]
    if len(defined) < 2:
        return None
    test = AgainstRest(results, metric, defined, np.ones(len(defined)))
    # Classes always differ somewhat, so looking again would name all but the easiest.
    parts = test.findings("weak_class", needed_z(results, test.effects.looks), unmask=False)
    finding = overall("weak_class", parts)
    if finding is None:
        return None
    if finding.answer == "yes":
        shown = finding.evidence["own"]
    else:
        # Among equal estimates, the interval that reaches least high has the most cases behind it.
        shown = min(defined, key=lambda row: (row.value, row.upper))
        finding.evidence = {"lowest": shown}
    finding.details |= _outcomes(results, shown)
    return finding


def _outcomes(results: Results, sensitivity: Row) -> dict[str, float | str]:
    """What became of the cases of that row's class."""
    if TASKS[results.task].has_several_labels:
        cells = [results.by_key.get(sensitivity.key._replace(metric=cell)) for cell in ("tp", "fn")]
        found, missed = intervals_of(cells).value.tolist()
        return {"cases": found + missed, "found": found}
    position = results.classes.index(sensitivity.class_name or "")
    answers = {given: count for actual, given, count in results.confusion_cells() if actual == position}
    outcomes: dict[str, float | str] = {"cases": sum(answers.values()), "found": answers.pop(position, 0)}
    if answers:
        usual = max(answers, key=lambda given: answers[given])
        outcomes |= {"taken_for": results.classes[usual], "mistaken": answers[usual]}
    return outcomes
