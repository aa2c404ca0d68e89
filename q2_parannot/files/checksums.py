"""Checksums that show damage to a stored file, at about the speed of reading it."""

import mmap
from functools import lru_cache
from pathlib import Path

import xxhash

_WINDOW_BYTES = 1 << 23  # what is mapped counts as a job's memory


def checksum(path: Path) -> str:
    """Work out a file's XXH3 checksum. An unchanged file is read once in each process."""
    status = path.stat()
    return _checksum(path.absolute(), status.st_size, (status.st_ino, status.st_mtime_ns))


@lru_cache(4096)
def _checksum(path: Path, size: int, _state: tuple[int, int]) -> str:
    """Hash the file through mappings, as copying it would cost several times what hashing does."""
    digest = xxhash.xxh3_64()
    with path.open("rb") as file:
        for start in range(0, size, _WINDOW_BYTES):
            length = min(_WINDOW_BYTES, size - start)
            with mmap.mmap(file.fileno(), length, access=mmap.ACCESS_READ, offset=start) as window:
                window.madvise(mmap.MADV_WILLNEED)
                digest.update(window)
    return digest.hexdigest()
