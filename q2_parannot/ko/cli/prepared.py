"""Preparing a KofamScan folder once, for all later runs."""

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from q2_parannot import __version__
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import MANIFEST
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.kofam.folder import KofamSource
from q2_parannot.lazy import filelock


@contextmanager
def prepared_database(source: KofamSource, cache: Path) -> Iterator[KofamDatabase]:
    """Import KofamScan's files under `cache`, or reuse an earlier import of the same files.

    An import of the files as they once were is removed, unless a run is still using it.
    """
    states = [
        (path.name, (status := path.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns)
        for path in source.files()
    ]
    home = named_after(cache, [str(path.resolve()) for path in source])
    folder = named_after(home, [states, KofamDatabase.VERSION, __version__])
    home.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(home / "preparing.lock"):
        for stale in home.glob(f"*/{MANIFEST}"):
            if stale.parent != folder:
                _remove_unless_used(stale.parent)
        if not folder.exists():
            print(f"Preparing the database, once, in {folder}", file=sys.stderr)
            make_whole(folder, source.store)
        else:
            print(f"Using the prepared database in {folder}", file=sys.stderr)
        in_use = (folder / MANIFEST).open("rb")
        fcntl.flock(in_use, fcntl.LOCK_SH)
    with in_use:
        yield KofamDatabase(folder)


def _remove_unless_used(folder: Path) -> None:
    with (folder / MANIFEST).open("r+b") as file, suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder)


def named_after(parent: Path, key: Any) -> Path:
    """Name a folder under `parent` after `key`: everything that its content depends on."""
    return parent / hashlib.sha256(msgspec.json.encode(key)).hexdigest()[:32]


def make_whole(folder: Path, write: Callable[[Path], object]) -> None:
    """Have `write` fill a folder, which appears under its name only once it is complete."""
    with scratch_folder(folder.parent) as unfinished:
        write(unfinished)
        unfinished.rename(folder)
