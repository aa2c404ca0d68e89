"""Private scratch space."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_folder(parent: Path | None = None, prefix: str = "parannot-") -> Iterator[Path]:
    """A folder under TMPDIR, or under `parent`, that is removed whatever happens."""
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name:
        yield Path(name).absolute()
