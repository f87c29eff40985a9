"""Whether the model's inputs have moved, and whether a new mix of cases accounts for a fall."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.judge.findings.feature_sums import FeatureSums, Time
from reportgen.judge.findings.judging import Effects, margin, needed_z, overall
from reportgen.judge.findings.shift import STRICTNESS
from reportgen.judge.findings.trust import worse_than_training
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.profiles import InputProfile
from reportgen.results.timeline import Period
from reportgen.stats.drift import stability
from reportgen.stats.input_shift import change_by_mix, dispersion
from reportgen.stats.intervals import Interval, z_for
from reportgen.stats.tasks import TASKS

FEWEST_PERIODS = 3
"""With fewer in the baseline, their spread does not show how alike a cluster's rows are."""
WEEK, HARDLY_EVER = 6.5, 0.02
MUCH = 1 / 3
LEAST_FALL = 0.01
MOST_PARTS = 10


class _Batch(NamedTuple):
    """A period, a stored run or a whole dataset."""

    profile: InputProfile
    period: Period | None = None


class _Comparison(NamedTuple):
    before: list[InputProfile]
    # The dataset that `before` is of, or None for the baseline's periods.
    versus: str | None
    # Oldest first.
    later: list[_Batch]

    def features(self, batches: Sequence[_Batch]) -> list[FeatureSums]:
        after = [batch.profile for batch in batches]
        found = (FeatureSums.of(bins.column, self.before, after) for bins in after[-1].bins)
        return list(filter(None, found))


def inputs_shifted(results: Results) -> Finding | None:
    """Whether any features have moved in the newest period since the baseline, or else since training.

    Where that period is too small or too short to tell, the one before it answers.
    Parts are the most pressing columns. Details: `psi` and its `upper` limit; the share of rows that meet a
    `condition`, `before` and `after`; the dataset that it is set `versus`, if any; and for a yes over time,
    the `period` that was judged and the one `since` which it has moved. A yes is a concern if the model
    or its scores have changed too.
    """
    comparison = _over_time(results) or _with_training(results)
    if comparison is None:
        return None
    finding = _shifts(results, comparison)
    if finding and finding.answer == "not_established" and len(comparison.later) > 1:
        last, earlier = (
            comparison.later[-1].period,
            _shifts(results, comparison._replace(later=comparison.later[:-1])),
        )
        if earlier and (earlier.answer == "yes" or (last and last.is_unfinished)):
            finding = earlier
    if finding and finding.answer == "yes":
        effects = filter(None, map(results.finding, ("got_worse", "scores_shifted")))
        finding.severity = "concern" if any(each.severity == "concern" for each in effects) else "note"
    return finding


def mix_changed(results: Results) -> Finding | None:
    """Whether more cases of a kind that it handles badly account for much of a fall. Present only with one.

    Parts are the most pressing columns. Details: the `share` of the fall that it accounts for, and its
    `lower` and `upper` limits; `condition`, `before`, `after` and `versus`, as for `inputs_shifted`.
    """
    fall, comparison = results.finding("got_worse"), _over_time(results)
    if fall and fall.answer == "yes" and comparison:
        keys = [batch.period and batch.period.key for batch in comparison.later]
        first = keys.index(since) if (since := str(fall.details.get("since"))) in keys else 0
        batches = [
            batch for batch in comparison.later[first:] if batch.period and batch.period.state == "judged"
        ]
    elif (fall := worse_than_training(results)) and fall.answer == "yes":
        comparison = _with_training(results)
        batches = comparison.later if comparison else []
    else:
        return None
    batches = [batch for batch in batches if batch.profile.figure is not None]
    if comparison is None or not batches:
        return None
    comparison = comparison._replace(before=[each for each in comparison.before if each.figure is not None])
    features = comparison.features(batches)
    z = needed_z(results, len(features))
    parts = [part for each in features if (part := _share_of_fall(results, each, z))]
    parts.sort(key=lambda part: part.details["share"] or 0, reverse=True)
    return _trimmed(overall("mix_changed", parts, versus=comparison.versus))


def _over_time(results: Results) -> _Comparison | None:
    timeline = results.timeline
    if timeline is None:
        return None
    batches = [
        _Batch(profile, period)
        for period in timeline.periods
        if period.is_shown and not period.is_repeat and (profile := _profile_of(results, period))
    ]
    before = [batch.profile for batch in batches if batch.period and batch.period.in_baseline]
    if (versus := timeline.baseline_dataset) in results.input_profiles:
        before = [results.input_profiles[versus]]
    later = [batch for batch in batches if batch.period and batch.period.is_after_baseline]
    return _Comparison(before, versus, later) if before and later else None


def _profile_of(results: Results, period: Period) -> InputProfile | None:
    return (
        results.input_profiles.get(period.key) if period.run is None else results.history[period.run].inputs
    )


def _with_training(results: Results) -> _Comparison | None:
    profiles, judged = results.input_profiles, results.headline.dataset
    training = next((each.name for each in results.datasets if each.role == "train"), None)
    if training in profiles and training != judged and judged in profiles:
        return _Comparison([profiles[training]], training, [_Batch(profiles[judged])])
    return None


def _shifts(results: Results, comparison: _Comparison) -> Finding | None:
    features, period = comparison.features(comparison.later[-1:]), comparison.later[-1].period
    parts = [_shift(results, each, len(features)) for each in features]
    if period and period.is_unfinished and period.days < WEEK:
        # So few days lack some weekdays or hours, so only a value that hardly occurred before counts.
        for part in parts:
            if part.answer == "yes" and float(part.details["before"] or 0) > HARDLY_EVER:
                part.answer = "not_established"
    parts.sort(key=lambda part: part.details["psi" if part.answer == "yes" else "upper"] or 0, reverse=True)
    finding = _trimmed(overall("inputs_shifted", parts, versus=comparison.versus, columns=len(parts)))
    if finding and period:
        for part in (each for each in (finding, *finding.parts) if each.answer == "yes"):
            part.details |= {"period": period.key, "since": _since(comparison, part.subjects[0])}
    return finding


def _shift(results: Results, feature: FeatureSums, columns: int) -> Finding:
    before, after = feature.before, feature.after
    sizes = np.array([after.sizes.sum(), before.sizes.sum()]) / dispersion(before.sums[:, 0], before.sizes)
    if len(before.profiles) < FEWEST_PERIODS:
        sizes = sizes.clip(max=results.headline_dataset.clusters or np.inf)
    confidence, both = results.settings.confidence, (sizes[0], sizes[1])
    # Half a case in each bin that is used keeps the χ² true far out, where many columns are tested.
    halves = (after.shares + before.shares > 0) / 2
    now, then = (time.shares * size + halves for time, size in zip((after, before), sizes, strict=True))
    value, lower, upper, p_value = stability(now / now.sum(), then / then.sum(), both, both, confidence)
    by_chance = (np.count_nonzero(halves) - 1) * (1 / sizes).sum()
    is_established = p_value < (1 - confidence) / STRICTNESS / columns
    size = Interval(*np.array([[max(value - by_chance, 0)], [lower], [upper]]))
    least = margin(results, TASKS[results.task].metrics["psi"])
    answer, reason = Effects(size, np.array([float(is_established)]), least).verdict(0, 1)
    return Finding(
        id="inputs_shifted",
        answer=answer,
        reason=reason,
        subjects=[feature.bins.column],
        details={"psi": float(value), "upper": float(upper), **feature.largest_move()._asdict()},
    )


def _since(comparison: _Comparison, column: str) -> str | None:
    """The first of the last periods whose shares are nearer to the newest one's than to the baseline's."""
    feature = FeatureSums.of(column, comparison.before, [batch.profile for batch in comparison.later])
    assert feature
    # A stored run may lack the feature.
    with_it = set(map(id, feature.after.profiles))
    periods = [batch.period for batch in comparison.later if id(batch.profile) in with_it]
    weights = feature.after.sums[:, 0]
    moves = weights / weights.sum(axis=1, keepdims=True) - feature.before.shares
    progress = moves @ moves[-1] / (moves[-1] @ moves[-1])
    period = periods[-1 - int(np.cumsum(((progress - 1 / 2) * feature.after.sizes)[::-1]).argmax())]
    return period.key if period else None


def _share_of_fall(results: Results, feature: FeatureSums, z: float) -> Finding | None:
    fall = _figure(feature.before) - _figure(feature.after)
    if fall < LEAST_FALL:
        return None
    change, error = change_by_mix(feature.before.mix, feature.after.mix)
    share, reach = -change / fall, z_for(results.settings.confidence) * error / fall
    size = Interval(*np.array([[share], [share - reach], [share + reach]]))
    answer, reason = Effects.of_difference(results, size, MUCH).verdict(0, z)
    limits = {"share": share, "lower": share - reach, "upper": share + reach}
    return Finding(
        id="mix_changed",
        answer=answer,
        severity="none" if answer == "not_established" else "note",
        reason=reason,
        subjects=[feature.bins.column],
        details=limits | feature.largest_move()._asdict(),
    )


def _figure(time: Time) -> float:
    return float(
        np.average([each.figure or 0 for each in time.profiles], weights=time.sums[:, 1].sum(axis=1))
    )


def _trimmed(finding: Finding | None) -> Finding | None:
    if finding:
        finding.parts = finding.parts[:MOST_PARTS]
    return finding
