"""Users' text files, however they were saved."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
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


def read_table(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows of a table that has no fixed header, whichever separator it was saved with."""
    lines = ((number, line) for number, line in read_lines(path) if not line.startswith("#"))
    opening = list(islice(lines, 20))
    # The last of these is below any title.
    separator = next((mark for mark in "\t;," if opening and mark in opening[-1][1]), " ")
    for number, line in chain(opening, lines):
        fields = [
            field.strip()
            for field in next(
                csv.reader([line], delimiter=separator, skipinitialspace=separator == " ")
            )
        ]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield number, fields


def read_bytes(path: Path, size: int) -> Iterator[bytes]:
    """A file's content, decompressed, in pieces of about `size`."""
    try:
        with xopen(path, "rb", threads=0) as file:
            yield from iter(lambda: file.read(size), b"")
    except Exception as error:  # each decompressor has exceptions of its own
        raise InputError(f"{path} cannot be read: {error}. Is the file complete?") from error
