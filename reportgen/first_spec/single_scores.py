"""Models that give one score for each row."""

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.evidence import (
    ROUNDING,
    beyond_chance,
    leads,
    rises_with,
)
from reportgen.first_spec.model_output import Output, each_or_all
from reportgen.spec.names import quoted, value_key
from reportgen.stats.arrays import FloatArray

_SURE = words.PROBABILITY | words.LOGIT | words.PREDICTION | words.MODEL
_SECOND_HAND = words.CONFIDENCE | words.TRUTH | {"max", "top"}


def _is_feature(column: SampledColumn) -> bool:
    is_measured = column.numbers is not None and len(column.texts) > 10 and _could_be_score(column)
    return is_measured and not column.is_probability and not column.is_called(words.OUTPUT | words.MARGIN)


def _could_be_score(column: SampledColumn) -> bool:
    if (
        column.numbers is None
        or len(column.texts) < 2
        or (
            column.is_called(words.TUNING | words.TRUTH - {"reference"})
            and not column.is_called(words.OUTPUT)
        )
    ):
        return False
    if column.is_fractional:
        return True
    is_identifier = column.is_called(words.IDENTIFIER | words.SUBJECT | words.TIME) or column.is_serial
    return len(column.texts) > 2 and (not is_identifier or column.words[-1:] == ["score"])


def find_single_scores(
    columns: list[SampledColumn], label: SampledColumn, known: list[Output], has_calls: bool, answers: Answers
) -> tuple[list[Output], list[SampledColumn]]:
    """The models with one score each, and the columns that might have been."""
    numeric = _without_restatements([column for column in columns if _could_be_score(column)], label, known)
    strength = {
        column: float(np.abs(leads(column.numbers, label.codes, len(label.texts)).z).max())
        for column in numeric
        if column.numbers is not None
    }
    telling = [column for column in numeric if column.is_fractional and beyond_chance(strength[column])]
    has_features = any(map(_is_feature, numeric))
    own = [column for column in numeric if not _is_for_another_label(column, columns)]
    named = [column for column in own if _is_named(column, label)]
    shares = [column for column in own if column.is_probability and column not in named]
    if not has_features:
        chosen = named + shares
        sure = named + [column for column in shares if column in telling or not (named or known)]
    else:
        # Among features, a credit_score or a ratio from 0 to 1 may be one more. The tools that give scores
        # for every class, or a confidence, add them to the features.
        sure = [column for column in named if column.is_called(_SURE) or column.is_probability]
        chosen = sure if known else named + [column for column in shares if named and column in telling]
    if numeric and not (chosen or known or has_calls):
        chosen = shares if len(shares) == 1 else numeric
        if len(chosen) > 1 or chosen[0] not in telling:
            options = each_or_all(shares) | each_or_all(sorted(numeric, key=lambda c: -strength[c]))
            chosen = answers.choose("models", "Which column holds a model's scores?", options)
    models = [_from_score(column, column in sure, answers) for column in chosen]
    return models, [c for c in numeric if c not in chosen and (c in telling or c.is_called(words.OUTPUT))]


def _is_named(column: SampledColumn, label: SampledColumn) -> bool:
    is_for_a_class = label.numbers is None and value_key(column.name) in label.keys
    is_rival = column.is_probability and (is_for_a_class or column.is_called(words.RIVAL))
    return is_rival or column.is_called(words.OUTPUT | words.MARGIN)


def _is_for_another_label(score: SampledColumn, columns: list[SampledColumn]) -> bool:
    """As p_obscene is, beside the columns toxic and obscene."""
    flags = (column for column in columns if column.is_flag and not column.is_called(words.OUTPUT))
    return any(flag.words and set(flag.words) < set(score.words) for flag in flags)


def _without_restatements(
    columns: list[SampledColumn], label: SampledColumn, known: list[Output]
) -> list[SampledColumn]:
    """Of the columns that state one model, the plainest: a probability before its logit or its decile."""
    rankings = [model.ranking for model in known if model.ranking is not None]
    kept = []
    for column in sorted(
        columns, key=lambda c: (not c.is_probability, c.is_called(_SECOND_HAND), -len(c.texts))
    ):
        assert column.numbers is not None
        if not any(_restates(column, ranking, label) for ranking in rankings):
            kept.append(column)
            rankings += [column.numbers] if column.is_probability or column.is_called(words.OUTPUT) else []
    return [column for column in columns if column in kept]


def _restates(column: SampledColumn, ranking: FloatArray, label: SampledColumn) -> bool:
    """`ranking` may be a probability, or the difference between two classes'."""
    assert column.numbers is not None
    # Few rows, or few values, can be in the same order by luck.
    if len(column.codes) < 12 or len(np.unique(ranking)) < 6:
        return False
    # Two probabilities in the same order can differ in calibration.
    is_rival = column.is_probability and column.is_called(words.MODEL | words.RIVAL | words.CALIBRATED)
    if rises_with(ranking, -column.numbers) or (not is_rival and rises_with(ranking, column.numbers)):
        return True
    # The probability of the predicted class, or of the actual one.
    return any(
        not (np.abs(np.where(rows, share, 1 - share) - column.numbers) > ROUNDING).any()
        for share in (ranking, (1 + ranking) / 2)
        for rows in (share > 0.5, label.codes == 0, label.codes == 1)
    )


def _from_score(column: SampledColumn, is_sure: bool, answers: Answers) -> Output:
    assert column.numbers is not None
    is_signed = bool((column.numbers < 0).any())
    is_logit = is_signed and (column.is_called(words.LOGIT - {"z"}) or column.words == ["log", "odds"])
    is_margin = is_signed and column.is_called(words.MARGIN)
    usual_cut = 0.5 if column.is_probability or is_logit else 0 if is_margin else None
    if column.is_probability and column.is_called(words.CONFIDENCE) and np.nanmin(column.numbers) >= 0.5:
        question = f"{quoted(column.name)} is never below a half, and no column has the predicted class."
        answers.choose("models", f"{question} What is it?", {"the positive class's probability": None})
    keys = {"logit" if is_logit else "score": column.name}
    return Output(column.name, keys, [column], column.numbers, usual_cut=usual_cut, is_sure=is_sure)
