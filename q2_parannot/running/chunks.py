"""Numbered chunks, and making sure that their results add up to one whole run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.stored import Stored, StoredFolder


def position(chunk: StoredFolder) -> dict[str, int]:
    """Which of how many chunks this is, for its result's manifest to repeat."""
    return {key: chunk.manifest[key] for key in ("number", "chunks")}


def in_chunk_order(
    parts: Sequence[Stored], *settings: str, like: Mapping[str, Any] | None = None
) -> list[Stored]:
    """The results, each there once and with the same `settings` as `like`, or as each other."""
    found = Counter(part.manifest["number"] for part in parts)
    expected = range(max((part.manifest["chunks"] for part in parts), default=1))
    if wrong := [number + 1 for number in expected if found[number] != 1]:
        raise InputError(
            f"The results of these tasks are missing or repeated: {first_few(wrong)}. Run the "
            "action again."
        )
    like = like or parts[0].manifest
    if any(part.manifest[key] != like[key] for part in parts for key in settings):
        raise InputError(
            "The tasks ran with different settings, or different releases of a program. Give every "
            "worker the same one, and run the action again with --no-recycle."
        )
    return sorted(parts, key=lambda part: part.manifest["number"])
