"""Reporting how far a task has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# Called with each further share of the work that is done; the shares add up to 1.
Progress = Callable[[float], object]


def silent(share: float) -> None:
    """The Progress for callers that show none."""


def portion(progress: Progress, share: float) -> Progress:
    """The Progress of a step that is `share` of the whole."""
    return lambda done: progress(share * done)


def reporting(items: Iterable[Item], count: int, progress: Progress) -> Iterator[Item]:
    for item in items:
        yield item
        progress(1 / count)
    if not count:
        progress(1)
