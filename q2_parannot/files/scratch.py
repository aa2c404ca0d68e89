"""Private scratch space."""

import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder under TMPDIR, or under `parent`, and remove it afterwards.

    If its process is killed outright, the next one on that machine removes it.
    """
    # Named by machine, as a lock on a shared disk may not be seen from another.
    prefix = f".parannot-{socket.gethostname()}+"
    for earlier in Path(parent or tempfile.gettempdir()).glob(f"{prefix}*.lock"):
        _remove_if_abandoned(earlier)
    handle, name = tempfile.mkstemp(".lock", prefix, parent)
    # The lock comes first and goes last, so that a kill at any moment leaves it to be found.
    with os.fdopen(handle, "wb") as lock:
        with suppress(OSError):  # where nobody can lock, nothing counts as abandoned
            fcntl.flock(lock, fcntl.LOCK_EX)
        outer = Path(name).with_suffix("")
        try:
            outer.mkdir(0o700)
            (outer / "scratch").mkdir()
            yield outer / "scratch"
        finally:
            _remove(Path(name))


def _remove_if_abandoned(lock_file: Path) -> None:
    # It fails if the folder is in use, or another user's.
    with suppress(OSError), lock_file.open("r+b") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _remove(lock_file)


def _remove(lock_file: Path) -> None:
    shutil.rmtree(lock_file.with_suffix(""), ignore_errors=True)
    lock_file.unlink(missing_ok=True)
