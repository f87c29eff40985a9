"""A sentence agrees with the interval beside it, and with what the report says elsewhere."""

import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from benchmarks.findings.input_scenarios import new_mix, year
from reportgen.present.wording import Wording
from tests.present.group_words import said
from tests.present.hard_cases import binary, scored
from tests.present.reading import page_html, text_of

FEW = {"bootstrap": {"resamples": 200}}


def evaluate(frame, **keys):
    spec, data = binary(frame, **FEW, **keys)
    return reportgen.evaluate(spec, data=data)


def answer(results, id):
    return next(answer for answer in Wording(results).answers if answer.id == id)


@pytest.mark.parametrize(("key", "finding"), [("features", "weak_segment"), ("slices", "weak_slice")])
@pytest.mark.parametrize(
    ("is_reversed", "words", "step"),
    [
        (True, "it ranks them backwards", "it with a term for such cases"),
        (False, "perhaps no better than guessing", "arrive intact"),
    ],
)
def test_a_group_ranked_backwards_is_told_from_one_that_is_guessed(key, finding, is_reversed, words, step):
    sound, odd = scored(3000, 1500), scored(1000, 500, seed=1)
    odd["p0"] = 1 - odd.p0 if is_reversed else np.random.default_rng(0).permutation(odd.p0)
    frame = pd.concat([sound.assign(g="sound"), odd.assign(g="odd")], ignore_index=True)
    found = answer(evaluate(frame, **{key: ["g"]}), finding)

    assert words in text_of(found.text)
    assert step in found.next_step


def test_a_rival_with_better_ranks_and_worse_probabilities_is_not_simply_better():
    frame = scored(4000, 800, models=3).assign(inflated=lambda f: f.p0**0.5)
    models = {"old": "p2", "sound": "p0", "inflated": "inflated"}
    page = text_of(page_html(evaluate(frame, models=models, thresholds=[{"name": "t", "top_share": 0.2}])))

    assert re.search(r"inflated [\d.]+ \S+ \([^)]*\) better and worse \d", page)
    assert re.search(r"sound [\d.]+ \S+ \([^)]*\) better \d", page)


@pytest.mark.parametrize(
    ("separation", "words"), [(1.5, "on test, perhaps by chance:"), (4, "held on test:")]
)
def test_a_target_within_the_interval_is_not_simply_held_or_missed(separation, words):
    test = scored(400, 100, seed=1)
    test.loc[test.y == "fraud", "p0"] **= 1.5 / separation
    frames = {"tuning": scored(4000, 1000), "test": test}
    results = evaluate(
        frames,
        datasets={"tuning": {"role": "validation"}, "test": {"role": "test"}},
        thresholds=[{"name": "t", "min_sensitivity": 0.8, "chosen_on": "tuning"}],
    )

    assert words in text_of(page_html(results))


def test_every_metric_that_may_have_fallen_is_given_with_its_limit():
    assert re.search(
        r"AUC down by at most [\d.]+, sensitivity by at most \d+ points", said("few_at_the_end", "got_worse")
    )


def test_retraining_on_a_new_mix_is_advised_only_if_the_input_is_sound():
    frame, spec = year(new_mix, monthly=1000)(np.random.default_rng(0))
    results = reportgen.evaluate(spec | FEW | {"features": ["c2"]}, data={"test": frame})

    assert text_of(answer(results, "mix_changed").next_step).startswith("If c2 is recorded as before")


def test_the_mean_beside_a_cost_column_is_called_a_cost():
    costs = {"false_positive": 1, "false_negative": {"column": "amount", "times": 0.5}}
    page = text_of(page_html(evaluate(scored().assign(amount=80), costs=costs)))

    assert "0.5 times its amount (a cost of 40 on average)" in page


def test_a_difference_that_excludes_zero_and_is_not_established_is_explained():
    results = evaluate(scored(models=2), models={"old": "p1", "new": "p0"})
    assert "only just excludes 0" not in text_of(page_html(results))

    [rival] = results.finding("better_model").parts
    rival.parts[0] = rival.parts[0].model_copy(update={"answer": "not_established", "reason": "looks"})
    assert "only just excludes 0" in text_of(page_html(results))
