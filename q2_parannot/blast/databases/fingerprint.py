"""Telling whether files that are too big to read whole have changed."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

_BLOCK = 1 << 16
_MOST_BLOCKS = 256  # so files of up to 16 MiB are read whole


def fingerprint(files: Iterable[Path]) -> str:
    """Compute one SHA-256 of each file's name, its size, and blocks spread evenly through it."""
    digest = hashlib.sha256()
    for path in sorted(files):
        size = path.stat().st_size
        digest.update(b"%b %d\n" % (os.fsencode(path.name), size))
        count = min(_MOST_BLOCKS, size // _BLOCK + 2)
        with path.open("rb") as file:
            for block in range(count):
                file.seek(block * max(0, size - _BLOCK) // (count - 1))
                digest.update(file.read(_BLOCK))
    return digest.hexdigest()


def timestamps(files: Iterable[Path]) -> str:
    """Compute one SHA-256 of the files' sizes and times, without reading them.

    While it stays the same, no file has been written or replaced.
    """
    stats = [
        (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(os.stat, sorted(files))
    ]
    return hashlib.sha256(repr(stats).encode()).hexdigest()
