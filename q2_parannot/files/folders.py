"""Finding a reference's files among the others in a user's folder."""

from pathlib import Path

from q2_parannot.errors import InputError, first_few

from .text import COMPRESSION_ENDINGS


def files_like(folder: Path, pattern: str) -> list[Path]:
    """List the visible files that match a glob pattern, compressed or not, sorted by name."""
    found = {
        path for ending in ("", *COMPRESSION_ENDINGS) for path in folder.glob(pattern + ending)
    }
    return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def only_file(folder: Path, pattern: str) -> Path | None:
    """Find the one file that `files_like` matches, or None. Several are refused."""
    files = files_like(folder, pattern)
    if len(files) > 1:
        raise InputError(
            f"{folder} has several {pattern} files ({first_few(path.name for path in files)}). "
            "Keep one there."
        )
    return files[0] if files else None
