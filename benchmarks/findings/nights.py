"""What the report would have said on each night of a series of days, without building it each night.

With a stated baseline, a finished week's figures are the same on every later night. So the rows are measured
seven times, with the first one to seven days of each later week, and each night is judged from those.
"""

from datetime import date, timedelta

from reportgen import pipeline
from reportgen.judge.checks import judge_checks
from reportgen.judge.findings.over_time import got_worse

# A Monday.
START = date(2024, 1, 1)


def replay(frame, spec, baseline_days, nights):
    """For each number of days in `nights`: whether the checks fail, and whether it has got worse."""
    weekday = frame.day % 7
    loaded = pipeline.load(spec, {"test": frame})
    whole = pipeline.measure(loaded, None)[0]
    parts = {
        days: pipeline.measure(
            pipeline.load(spec, {"test": frame[(frame.day < baseline_days) | (weekday < days)]}), None
        )[0]
        for days in {night % 7 for night in nights} - {0}
    }
    for night in nights:
        results = _on_night(whole, parts.get(night % 7), night)
        checks, finding = judge_checks(loaded.spec, results), got_worse(results)
        yield any(check.verdict == "fail" for check in checks), bool(finding and finding.answer == "yes")


def _on_night(whole, part, night):
    """The finished weeks from the one, and the week under way from the other."""
    weeks, as_of = night // 7, START + timedelta(night)
    timeline = whole.timeline
    periods = timeline.periods[:weeks]
    figures = [track.figures[:weeks] for track in timeline.tracks]
    if part:
        unfinished = {"is_unfinished": True, "awaits_labels": True}
        periods.append(part.timeline.periods[weeks].model_copy(update=unfinished))
        for own, track in zip(figures, part.timeline.tracks, strict=True):
            own.append(track.figures[weeks])
    tracks = [
        track.model_copy(update={"figures": own}) for track, own in zip(timeline.tracks, figures, strict=True)
    ]
    update = {"periods": periods, "tracks": tracks, "newest_day": str(as_of - timedelta(1))}
    return whole.model_copy(update={"timeline": timeline.model_copy(update=update), "as_of": str(as_of)})
