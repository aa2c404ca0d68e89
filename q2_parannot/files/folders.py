"""Finding a reference's files among the others in a user's folder."""

from fnmatch import fnmatchcase
from pathlib import Path

from q2_parannot.errors import InputError, first_few

from .text import without_compression


def files_like(folder: Path, *patterns: str) -> list[Path]:
    """List the visible files that match a glob pattern, sorted by name.

    Letter case does not matter, and nor does a compressor's ending.
    """

    def matches(name: str) -> bool:
        plain = without_compression(name).lower()
        return any(fnmatchcase(plain, pattern.lower()) for pattern in patterns)

    return sorted(path for path in folder.glob("[!.]*") if matches(path.name) and path.is_file())


def only_file(folder: Path, *patterns: str) -> Path | None:
    """Find the one file that `files_like` matches, or None. Several are refused."""
    files = files_like(folder, *patterns)
    if len(files) > 1:
        raise InputError(
            f"{folder} has several {patterns[0]} files ({first_few(path.name for path in files)}). "
            "Keep one there."
        )
    return files[0] if files else None
