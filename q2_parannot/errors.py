"""How the plugin tells users what is wrong."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can put right. The message says where, what and how."""


def first_few(names: Iterable[object], shown: int = 5) -> str:
    """A list short enough for a message: "a, b, c, d, e and 7 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(texts[:shown]) + rest
