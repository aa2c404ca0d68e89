"""Numbered chunks, and making sure that their results add up to one whole run."""

from collections import Counter
from collections.abc import Iterable, Sequence

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.stored import Facts, Stored


class ChunkFacts(Facts):
    """Which of how many chunks this is. A chunk's result repeats them."""

    number: int  # from 0
    chunks: int


def in_chunk_order(parts: Sequence[Stored], settings: Iterable[object]) -> list[Stored]:
    """Sort the tasks' results by their ChunkFacts.

    Raises:
        InputError: A result is missing or repeated, or the `settings` are not all equal.
    """
    found = Counter(part.facts.number for part in parts)
    expected = range(max((part.facts.chunks for part in parts), default=1))
    if wrong := [number + 1 for number in expected if found[number] != 1]:
        raise InputError(
            f"The results of these tasks are missing or repeated: {first_few(wrong)}. Run the "
            "action again."
        )
    first, *others = settings
    if any(other != first for other in others):
        raise InputError(
            "The tasks ran with different settings, or different releases of a program. Give every "
            "worker the same one, and run the action again with --no-recycle."
        )
    return sorted(parts, key=lambda part: part.facts.number)
