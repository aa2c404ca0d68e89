"""Fetching references. Nothing else in the package touches the network."""

import shutil
import tarfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from q2_parannot.errors import InputError
from q2_parannot.lazy import pooch

RETRIES = 4


def download(base_url: str, name: str, folder: Path, progress: bool = True) -> Path:
    """Download one file, trying again if the connection fails."""
    source = pooch.create(folder, base_url, registry={name: None}, retry_if_failed=RETRIES)
    try:
        return Path(source.fetch(name, progressbar=progress))
    except OSError as error:
        raise InputError(
            f"q2-parannot could not download {source.get_url(name)} in {RETRIES + 1} attempts: "
            f"{error}. Check the address, or download the files elsewhere and import them."
        ) from error


def unpack(archive: Path, folder: Path, wanted: Callable[[str], bool]) -> None:
    """Copy the wanted regular files of a tar archive into a folder.

    Only a member's last name is used and links are skipped, so nothing can land elsewhere.
    """
    folder.mkdir(exist_ok=True)
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                name = PurePosixPath(member.name).name
                if member.isfile() and wanted(name) and (source := tar.extractfile(member)):
                    with (folder / name).open("wb") as target:
                        shutil.copyfileobj(source, target)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{archive.name} is damaged ({error}). Download it again.") from error
