"""Users' text files, however they were saved."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from xopen import xopen

from q2_parannot.errors import InputError

COMPRESSION_ENDINGS = (".gz", ".bz2", ".xz", ".zst")


def without_compression(file_name: str) -> str:
    """Take the ending .gz, or that of another compressor, off a file's name."""
    name = Path(file_name)
    return name.stem if name.suffix.lower() in COMPRESSION_ENDINGS else file_name


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number from 1 and without its line ending.

    The file may be compressed. One that cannot be read as text raises InputError.
    """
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
    """Yield the line number and fields of each row of a table that has no fixed header.

    The separator may be a tab, a semicolon, a comma or spaces. Lines that start with "#", and empty
    fields at the end of a row, are dropped.
    """
    lines = ((number, line) for number, line in read_lines(path) if not line.startswith("#"))
    opening = list(islice(lines, 20))
    # The last of these is below any title.
    separator = next((mark for mark in "\t;," if opening and mark in opening[-1][1]), " ")
    for number, line in chain(opening, lines):
        fields = _split(line, separator)
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield number, fields


def read_columns(
    path: Path, needed: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and chosen fields of each row below a table's header.

    Fields come in the order of `needed` and then `optional`, whose names must be in lower case. An
    optional column that is not there is empty.
    """
    lines = read_lines(path)
    separator, header = _find_header(path, lines, needed)
    places = [header.index(name) if name in header else None for name in (*needed, *optional)]
    last_needed = max(map(header.index, needed))
    for number, line in lines:
        fields = _split(line, separator)
        if not any(fields) or line.startswith("#"):
            continue
        if len(fields) <= last_needed or any(fields[len(header) :]):
            raise InputError(
                f"{path}, line {number}: {len(fields)} fields were found, where the header has "
                f"{len(header)}. Correct the row, or download the file again."
            )
        fields += [""] * (len(header) - len(fields))
        yield number, ["" if place is None else fields[place] for place in places]


def _find_header(
    path: Path, lines: Iterator[tuple[int, str]], columns: Sequence[str]
) -> tuple[str, list[str]]:
    """Read `lines` as far as one that names all `columns`, and return its separator and names."""
    for _, line in lines:
        for separator in "\t,;|":
            header = _split(line.lstrip("#").lower(), separator)
            if set(columns) <= set(header):
                return separator, header
    raise InputError(
        f"{path} has no tab-separated header with the columns {', '.join(columns)}. "
        "Is it the right file? If so, add the header."
    )


def _split(line: str, separator: str) -> list[str]:
    # A line at a time, so that a stray quote cannot swallow the rows below it.
    [fields] = csv.reader([line], delimiter=separator, skipinitialspace=separator == " ")
    return [field.strip() for field in fields]


def read_bytes(path: Path, size: int) -> Iterator[bytes]:
    """Yield a file's content, decompressed, in pieces of about `size` bytes."""
    try:
        with xopen(path, "rb", threads=0) as file:
            yield from iter(lambda: file.read(size), b"")
    except Exception as error:  # each decompressor has exceptions of its own
        raise InputError(f"{path} cannot be read: {error}. Is the file complete?") from error
