"""How the plugin tells users what is wrong."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can put right. The message says where, what and how."""


class ProgramError(RuntimeError):
    """A program is missing or failed. On a cluster its log is elsewhere, so this quotes it."""


class RunError(RuntimeError):
    """The machine, not the input, stopped the run."""


def first_few(names: Iterable[object], shown: int = 5) -> str:
    """A list short enough for a message: "a, b, c, d, e and 7 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(texts[:shown]) + rest
