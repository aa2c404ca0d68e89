"""Private scratch space."""

import fcntl
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A folder under TMPDIR, or under `parent`, that is removed afterwards.

    If its process is killed outright, the next one on that machine removes it.
    """
    # Named by machine, as a lock on a shared disk may not be seen from another.
    prefix = f".parannot-{socket.gethostname()}+"
    for earlier in Path(parent or tempfile.gettempdir()).glob(f"{prefix}*"):
        _remove_if_abandoned(earlier)
    with (
        tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name,
        Path(name, "lock").open("wb") as lock,
    ):
        with suppress(OSError):  # where nobody can lock, nothing counts as abandoned
            fcntl.flock(lock, fcntl.LOCK_EX)
        folder = Path(name, "scratch").absolute()
        folder.mkdir()  # after the lock, so that whoever sees this can trust the lock
        yield folder


def _remove_if_abandoned(outer: Path) -> None:
    with suppress(OSError):  # it is in use, or another user's
        if (outer / "scratch").exists():
            with (outer / "lock").open("r+b") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(outer)
