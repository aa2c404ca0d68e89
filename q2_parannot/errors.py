"""How the plugin tells users what is wrong."""

import logging
from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can put right. The message says where, what and how."""


class ProgramError(RuntimeError):
    """A program is missing or failed. On a cluster its log is elsewhere, so this quotes it."""


class RunError(RuntimeError):
    """The machine, not the input, stopped the run."""


def check_percentages(**values: float | None) -> None:
    """Refuse a percentage that looks like a fraction: above 0, but no more than 1.

    Other plugins take these as fractions, and 0.97 percent would quietly admit everything.
    """
    for name, value in values.items():
        if value and value <= 1:
            raise InputError(
                f"The lowest {name} is a percentage: for {value:g} as a fraction, give "
                f"{100 * value:g}. For no limit, give 0."
            )


def first_few(names: Iterable[object], shown: int = 5) -> str:
    """Join names into a list short enough for a message: "a, b, c, d, e and 7 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(texts[:shown]) + rest


def caution(message: str) -> str:
    """Warn of something that a result's user should know, and return it for the manifest.

    A warning alone can be missed, so reports show those of the manifest at their top.
    """
    logging.getLogger(__name__).warning(message)
    return message
