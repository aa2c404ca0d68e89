"""Users' text files, however they were saved."""

from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from .errors import InputError

COMPRESSION_ENDINGS = (".gz", ".bz2", ".xz", ".zst")


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number and without its line ending."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", errors="backslashreplace", threads=0) as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise InputError(f"{path} is not UTF-8 text. Save it as plain UTF-8 text.")
                if not line.isspace():
                    yield number, line.rstrip("\n")
    except InputError:
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise InputError(f"{path} cannot be read: {error}. Is the file complete?") from error
