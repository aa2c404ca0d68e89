"""Where files are kept from one run to the next."""

import tempfile
from pathlib import Path

import platformdirs

from q2_parannot.errors import RunError


def user_cache(purpose: str) -> Path:
    """Return the private folder for one purpose, under XDG_CACHE_HOME or the system's default.

    Raises:
        RunError: The folder cannot be made, or cannot be written to.
    """
    folder = platformdirs.user_cache_path("q2-parannot") / purpose
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RunError(
            f"q2-parannot cannot write to {folder}: {error.strerror}. Set XDG_CACHE_HOME to a "
            "folder that you can write to."
        ) from error
    return folder
