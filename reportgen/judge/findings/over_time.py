"""Since when the headline model fails: the periods after the baseline, against it."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.judge.findings.absent_classes import on_the_same_classes
from reportgen.judge.findings.judging import Effects, fault_severity, margin, needed_z, overall
from reportgen.judge.findings.prevalence_effects import prevalence_effect
from reportgen.judge.watching import Watched, onset_of
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding
from reportgen.results.groups import BASELINE
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Row
from reportgen.stats.alarm import Fault, Stretch, Watch
from reportgen.stats.group_resampling import Rest
from reportgen.stats.tasks import TASKS


def got_worse(results: Results) -> Finding | None:
    """Is the model worse than in the baseline, by a metric that prevalence does not move, or in answering?

    Parts are metrics, and last `prevalence_differs`, if it does, for the latest period against the baseline.
    Evidence: `baseline`, `latest` and their difference, `change`. Details: `margin`.
    A yes adds the details `since`, `is_gradual` and `periods`; the evidence `recent` and `fall`, of the
    periods from the detail `first` to `until`, with their `cases`; and `where`, the slice that fell most, if
    it stands out. Its reason is `traded` if the scores have only slid past the cut, so that one error fell as
    the other rose. It is `in_slice` if the whole has not fallen: all is then of the detail `slice`.
    The reason `recovered` is for a fall that is over, and adds the same. `rarer` is a note that precision has
    fallen mostly because the positive class is rarer.
    """
    parts = [_part(each) for each in _watched(results, in_slices=False)]
    if parts and not any(part.answer == "yes" for part in parts):
        fallen = (each for each in _watched(results, in_slices=True) if _watch(each).standing)
        parts += sorted(map(_part, fallen), key=_gravity)
    for part in parts:
        if part.answer == "yes" and part.reason is None:
            part.evidence |= _where(results, part)
    finding = overall("got_worse", parts)
    leading = results.timeline.leading() if results.timeline else None
    if finding and leading and TASKS[results.task].has_positive_class:
        if _is_a_trade(finding):
            finding.reason = "traded"
        rows = results.period_rows()
        latest, before = (
            partial(lambda key, id: rows.get((key, id)), key) for key in (leading.key, BASELINE)
        )
        if effect := prevalence_effect(results, latest, before, needed_z(results, 1)):
            finding.parts.append(effect)
            is_blamed = (
                effect.reason == "rarer" and float(effect.details.get("precision_explained") or 0) > 0.5
            )
            if is_blamed and finding.severity == "none":
                finding.severity, finding.reason = "note", "rarer"
    return finding


def slice_changes(results: Results, finding: Finding) -> list[Row]:
    """Once it has got worse: each slice in the periods that show it, minus the same in the baseline."""
    if finding.answer != "yes" or "first" not in finding.details or results.timeline is None:
        return []
    keys = [period.key for period in results.timeline.periods]
    stretch = Stretch(*(keys.index(str(finding.details[end])) for end in ("first", "until")))
    found = (
        replace(each.change(stretch), slice=each.track.baseline.slice)
        for each in _watched(results, in_slices=True)
        if each.metric.id == finding.subjects[0]
    )
    return [row for row in found if row.value is not None]


def _watched(results: Results, in_slices: bool) -> list[Watched]:
    """The headline model's tracks that can be judged."""
    metrics = [*TASKS[results.task].watched, *([] if in_slices else ["answered_share"])]
    tracks = [
        track
        for track in (results.timeline.tracks if results.timeline else ())
        if results.headline.is_of(track.baseline) and bool(track.baseline.slice) == in_slices
        if track.baseline.metric in metrics and track.baseline.lower is not None
    ]
    tracks.sort(key=lambda track: metrics.index(track.baseline.metric))
    found = [
        each for track in on_the_same_classes(results, tracks) if (each := Watched(results, track)).places
    ]
    # The slices are a second chance of a false yes, so together they get half as much of one.
    return [replace(each, among=len(found) * (2 if in_slices else 1)) for each in found]


def _margin(watched: Watched) -> float:
    return float(margin(watched.results, watched.metric, watched.track.baseline.value or 0))


def _watch(watched: Watched) -> Watch:
    return watched.watch(margin=_margin(watched))


def _part(watched: Watched) -> Finding:
    periods, least, leading = watched.timeline.periods, _margin(watched), watched.timeline.leading()
    last = next((at for at in watched.places if periods[at] is leading), watched.places[-1])
    change = watched.change(Stretch(last, last))
    watch = _watch(watched)
    # A fall that is over stays in the report for good, so it must be sure to have mattered.
    faults = [f for f in watch.faults if f.recovery is None or watch.change(f.shown_by).upper < -least]
    # A fall too small to be a fault may still be established.
    stretches = (Stretch(watched.places[0], watched.places[-1]), Stretch(last, last))
    is_lower = any(watch.change(each).upper < 0 for each in stretches)
    answer: Answer = "no" if change.lower is not None and change.lower > -least else "not_established"
    reason = ("tiny" if answer == "no" else "small") if is_lower else None
    if watch.standing:
        answer, reason = "yes", "in_slice" if watched.track.baseline.slice else None
    elif faults:
        reason = "recovered"
    value, lower, upper, _ = watched.track.figures[last]
    finding = Finding(
        id="got_worse",
        answer=answer,
        severity="note" if reason == "recovered" else fault_severity(answer, reason),
        subjects=[watched.metric.id],
        reason=reason,
        evidence={
            "baseline": replace(watched.track.baseline, slice=BASELINE),
            "latest": replace(
                watched.track.baseline, slice=periods[last].key, value=value, lower=lower, upper=upper
            ),
            "change": change,
        },
        details={"margin": least},
    )
    if faults:
        _add_fault(finding, watched, faults[-1])
    return finding


def _add_fault(finding: Finding, watched: Watched, fault: Fault) -> None:
    periods, shown_by, key = watched.timeline.periods, fault.shown_by, watched.track.baseline.slice
    end = fault.recovery.first if fault.recovery else len(periods)
    within = [periods[at] for at in watched.places if shown_by.first <= at <= shown_by.last]
    finding.details |= {
        "since": periods[fault.since].key,
        **onset_of(fault, watched.timeline),
        "periods": sum(fault.since <= at < end for at in watched.places),
        "first": within[0].key,
        "until": within[-1].key,
    }
    finding.evidence |= {"recent": watched.level(shown_by), "fall": watched.change(shown_by)}
    if key:
        finding.details["slice"] = key
        finding.evidence["where"] = replace(finding.evidence["fall"], slice=key)
    else:
        finding.details["cases"] = round(sum(period.rows * (period.labelled_share or 0) for period in within))


def _gravity(part: Finding) -> float:
    """Lowest for the fall that is surest to be large, in margins."""
    return (part.evidence["fall"].upper or 0) / max(float(part.details["margin"] or 0), 1e-12)


def _is_a_trade(finding: Finding) -> bool:
    changes = {part.subjects[0]: part.evidence["change"] for part in finding.parts}
    other = {"sensitivity": "specificity", "specificity": "sensitivity"}.get("".join(finding.subjects))
    return finding.reason is None and other in changes and (changes[other].lower or 0) > 0


def _where(results: Results, part: Finding) -> dict[str, Row]:
    """The slice whose fall is clearly greater than that of the others in its column."""
    columns = {info.key: info.column for info in results.slices}
    changes, found = slice_changes(results, part), []
    for column in dict.fromkeys(columns.get(row.slice or "") for row in changes):
        rows = [row for row in changes if columns.get(row.slice or "") == column]
        own = intervals_of(rows)
        rest = own.mean(1 / np.maximum(own.upper - own.lower, 1e-9) ** 2, Rest().add_up)
        effects = Effects.of_difference(results, rest - own, float(part.details["margin"] or 0))
        is_apart = effects.matter(needed_z(results, len(changes))) & (own.upper < 0)
        found += [(effects.z[index], rows[index]) for index in np.flatnonzero(is_apart)]
    return {"where": max(found, key=lambda pair: pair[0])[1]} if found else {}
