"""How a doubt is settled: by asking, or else by a gap in every setting that depends on the answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

Ask = Callable[[str, Sequence[str]], int | None]
"""Puts a question and its options to the user, and gives the place of the one chosen, if any."""

Option = TypeVar("Option")
_MOST_OPTIONS = 12
_MOST_DRAFTS = 50


@dataclass(frozen=True)
class Setting:
    """A top-level key of the spec. A suggestion is written as a comment."""

    value: Any
    why: str = ""
    is_suggestion: bool = False


@dataclass(frozen=True)
class Gap:
    """A key that cannot be filled in, and what each likely answer would make of it."""

    question: str
    outcomes: "dict[str, Setting | Gap | None]"


Settings = dict[str, Setting | Gap]


class _UnansweredError(Exception):
    def __init__(self, key: str, question: str, options: list[str]) -> None:
        self.key, self.question, self.options = key, question, options


class Answers:
    """The answers so far. A draft that needs one more is stopped, and run again once there is one."""

    def __init__(self, chosen: Sequence[int]) -> None:
        self._chosen = iter(chosen)

    def choose(self, key: str, question: str, options: Mapping[str, Option]) -> Option:
        """`key` is the setting that the question is about. The likeliest option comes first."""
        place = next(self._chosen, None)
        if place is None:
            raise _UnansweredError(key, question, list(options)[:_MOST_OPTIONS])
        return list(options.values())[place]


def settle(
    draft: Callable[[Answers], Settings], ask: Ask | None, chosen: tuple[int, ...] = (), drafts: int = 1
) -> Settings:
    """Draft the spec under every answer that is still open, and keep what they all agree on."""
    try:
        return draft(Answers(chosen))
    except _UnansweredError as doubt:
        key, question, options = doubt.key, doubt.question, doubt.options
    if ask and (place := ask(question, options)) is not None:
        return settle(draft, ask, (*chosen, place))
    # Questions within questions multiply, so the innermost get only their likeliest answer.
    tried = options if drafts * len(options) <= _MOST_DRAFTS else options[:1]
    outcomes = {
        option: settle(draft, None, (*chosen, place), drafts * len(tried))
        for place, option in enumerate(tried)
    }
    settings: Settings = {}
    for name in dict.fromkeys([key, *(name for outcome in outcomes.values() for name in outcome)]):
        versions = {option: outcome.get(name) for option, outcome in outcomes.items()}
        first, *others = map(_effect, versions.values())
        if name == key or any(other != first for other in others):
            settings[name] = Gap(question, versions)
        else:
            settings[name] = next(filter(None, versions.values()))
    return settings


def _effect(setting: Setting | Gap | None) -> Any:
    if isinstance(setting, Setting):
        return None if setting.is_suggestion else setting.value
    return setting
