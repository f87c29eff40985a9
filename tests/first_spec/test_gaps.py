"""What the data leaves open is asked on a terminal, and otherwise stops the build."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.cli import init as init_command
from reportgen.first_spec.starter import write_starter
from reportgen.problems import InputError
from reportgen.spec.load import load_spec
from tests.first_spec.samples import (
    CALL,
    CLASS,
    FEATURES,
    FLAG,
    LOGITS,
    NOISE,
    ROWS,
    P,
    Y,
    Z,
    by_class,
    named,
)

BALANCED = named(np.arange(ROWS) % 2, "cat", "dog")
DOUBTS = {
    "a feature that follows the scores": ({"owner": FLAG, "bought": Y, "p": P}, "label", '"bought"'),
    "two columns of classes": ({"a": Y, "b": CALL, "p": P}, "label", '"a"'),
    "no label at all": ({"sex": named(FLAG, "f", "m"), "p": P}, "label", '"sex"'),
    "equal classes": ({"y": BALANCED, "p_cat": P, "p_dog": 1 - P}, "positive_class", '"dog"'),
    "one score for three classes": ({"y": CLASS, "score": P}, "positive_class", '"2"'),
    "a probability that runs backwards": ({"y": Y, "p": 1 - P}, "models", "yes, lower"),
    "the other class's name on a probability": ({"y": Y, "prob_0": P}, "models", "yes, lower"),
    "measurements": ({"y": Y, "glucose": 100 + 20 * Z, "income": FEATURES["income"]}, "models", '"glucose"'),
    "a confidence alone": ({"y": 1 - Y, "confidence": np.maximum(P, 1 - P)}, "models", '"confidence"'),
    "logits or not": ({"y": CLASS, **by_class("score_{}", range(3), LOGITS)}, "models", "logits"),
    "a weight": ({"y": Y, "p": P, "weight": 70 + 10 * NOISE}, "weight", "a sampling weight"),
    "a count": ({"y": Y, "p": P, "n": 1 + np.arange(ROWS) % 7}, "weight", "a count"),
    "LIBSVM's predictions": ({"labels": 2 * CALL - 1, "1": P, "-1": 1 - P}, "label", '"labels"'),
    "blank labels": ({"y": np.where(NOISE > 1, np.nan, Y), "p": P}, "missing", "leave them out"),
    "stacked models": (
        {"model": np.repeat(["a", "b"], ROWS), "y": [*Y, *Y], "p": [*P, *P**2]},
        "datasets",
        '"model" is "b"',
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_gap_stops_the_build_until_an_answer_is_put_in(doubt):
    columns, key, answer = DOUBTS[doubt]
    pd.DataFrame(columns).to_csv("d.csv", index=False)

    assert write_starter("d.csv", Path()).has_gaps
    with pytest.raises(InputError, match=rf"d.yaml:\d+: {key}: this is still to be filled in"):
        reportgen.evaluate("d.yaml")

    # Each gap is replaced with the line that its comments offer for this answer.
    text = Path("d.yaml").read_text()
    text = re.sub(rf"(?m)^# If {re.escape(answer)}.*\n#   ", "", text)
    Path("filled.yaml").write_text(re.sub(r"(?m)^\w+: ['\"]\?\?\? .*\n", "", text))
    Path("d.yaml").unlink()
    write_starter(
        "d.csv", Path(), lambda _, options: next(k for k, o in enumerate(options) if o.startswith(answer))
    )
    filled, asked = (load_spec(name).spec.model_dump(exclude={"name"}) for name in ("filled.yaml", "d.yaml"))

    assert filled == asked


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_again_until_it_answers(monkeypatch):
    pd.DataFrame({"owner": FLAG, "bought": Y, "p": P}).to_csv("d.csv", index=False)
    keyboard, device = os.openpty()
    os.write(keyboard, b"bought\n9\n2\n")
    with os.fdopen(device) as stdin, os.fdopen(os.dup(device), "w") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stdin)
        patch.setattr(sys, "stdout", stdout)
        init_command("d.csv")
        # A terminal hands on its output in pieces, so one read may not reach the end.
        print("THE END", flush=True)
        shown = b""
        while b"THE END" not in shown:
            shown += os.read(keyboard, 10_000)
    os.close(keyboard)

    assert b'2. "bought"' in shown
    assert load_spec("d.yaml").spec.label == "bought"


def test_without_a_terminal_the_next_step_is_to_fill_in_the_gaps(project):
    pd.DataFrame({"owner": FLAG, "bought": Y, "p": P}).to_csv("d.csv", index=False)
    out = project.run("init", "d.csv").out

    assert "Left open: Which column holds the actual classes?" in out
    assert out.splitlines()[-1].startswith("Next: fill in each ??? in d.yaml")
