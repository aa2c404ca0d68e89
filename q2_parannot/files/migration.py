"""Opening a stored folder of an earlier format version, without changing it."""

import atexit
import copy
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .scratch import scratch_folder

Manifest = dict[str, Any]
# A step to the next version takes the manifest, the folder, and an empty folder. It edits the
# manifest, and writes into the empty folder just the files that are new or differ.
Migration = Callable[[Manifest, Path, Path], None]

# QIIME 2 opens an input several times, and readers outlive the object that made them. So a folder
# is migrated once, and the result is kept until the process ends.
_done: dict[tuple[Path, str], tuple[Path, Manifest]] = {}
_lock = threading.Lock()
_scratch = ExitStack()
atexit.register(_scratch.close)


def migrated(folder: Path, manifest: Manifest, steps: Sequence[Migration]) -> tuple[Path, Manifest]:
    """Take a folder and its manifest through each step, and return the folder to read instead.

    Files that no step rewrites are linked, not copied. If none is rewritten, the folder returned
    is the one given.
    """
    if not steps:
        return folder, manifest
    key = folder.absolute(), repr((manifest, steps))
    with _lock:
        if key not in _done:
            manifest = copy.deepcopy(manifest)
            for step in steps:
                folder = _take_step(step, manifest, folder)
            _done[key] = folder, manifest
        return _done[key]


def _take_step(step: Migration, manifest: Manifest, old: Path) -> Path:
    with ExitStack() as unless_kept:
        new = unless_kept.enter_context(scratch_folder())
        step(manifest, old, new)
        manifest["version"] += 1
        rewritten = {path.name: path.stat().st_size for path in new.iterdir()}
        if not rewritten:
            return old
        for name in manifest["files"].keys() - rewritten.keys():
            (new / name).symlink_to(old.absolute() / name)
        manifest["files"] |= rewritten
        _scratch.enter_context(unless_kept.pop_all())
        return new
