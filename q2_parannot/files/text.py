"""Users' text files, however they were saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from xopen import xopen

from q2_parannot.errors import InputError

COMPRESSION_ENDINGS = (".gz", ".bz2", ".xz", ".zst")
LONGEST_LINE = 10_000_000
LONGEST_JSON_LINE = 2_000_000_000  # a whole database may be one line


def without_compression(file_name: str) -> str:
    """Take the ending .gz, or that of another compressor, off a file's name."""
    name = Path(file_name)
    return name.stem if name.suffix.lower() in COMPRESSION_ENDINGS else file_name


def read_lines(path: Path, longest: int = LONGEST_LINE) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number from 1 and without its line ending.

    The file may be compressed. One that cannot be read as text raises InputError, as does a line
    of over `longest` characters.
    """
    with (
        _refusing_damage(path),
        xopen(path, "rt", encoding="utf-8-sig", errors="backslashreplace", threads=0) as file,
    ):
        for number, line in enumerate(iter(partial(file.readline, longest + 1), ""), 1):
            if "\0" in line:
                raise InputError(f"{path} is not UTF-8 text. Save it as plain UTF-8 text.")
            if len(line) > longest and not line.endswith("\n"):
                raise InputError(
                    f"{path}, line {number}: the line is over the limit of {longest:,} characters. "
                    "Check that this is the right file."
                )
            if not line.isspace():
                yield number, line.rstrip("\n")


def read_bytes(path: Path, size: int) -> Iterator[bytes]:
    """Yield a file's content, decompressed, in pieces of about `size` bytes."""
    with _refusing_damage(path), xopen(path, "rb", threads=0) as file:
        yield from iter(partial(file.read, size), b"")


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise InputError(f"{path} cannot be read: {error}. Is the file complete?") from error
