"""Folders that we write and later releases must read. Each has a versioned manifest."""

import json
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from q2_parannot import __version__
from q2_parannot.errors import InputError, first_few

MANIFEST = "manifest.json"

Stored = TypeVar("Stored", bound="StoredFolder")


class StoredFolder:
    """Opens a finished folder. Subclasses name their format and add readers for its files."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
            name, version, sizes = (self.manifest[key] for key in ("format", "version", "files"))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{folder} is not a stored {self.FORMAT}: it has no readable {MANIFEST}. "
                "To import your own files, name their format with --input-format."
            ) from error
        if name != self.FORMAT:
            raise InputError(f"{folder} holds a {name}, not a {self.FORMAT}.")
        if version != self.VERSION:
            raise InputError(
                f"This {name} has format version {version}, and q2-parannot {__version__} reads "
                f"version {self.VERSION}. Upgrade q2-parannot."
            )
        found = _file_sizes(folder)
        if damaged := [file for file, size in sizes.items() if found.get(file) != size]:
            raise InputError(f"{folder} is damaged. Missing or changed: {first_few(damaged)}.")

    @classmethod
    def finish(cls: type[Stored], folder: Path, **facts: Any) -> Stored:
        """Write the manifest, last, so that only a complete folder has one."""
        manifest = {
            "format": cls.FORMAT,
            "version": cls.VERSION,
            "written_by": f"q2-parannot {__version__}",
            **facts,
            "files": _file_sizes(folder),
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")
        return cls(folder)


def _file_sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in sorted(folder.iterdir()) if path.is_file()}
