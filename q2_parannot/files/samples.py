"""Samples that are named after their files."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from q2_parannot.errors import InputError


def check_distinct(samples: Iterable[tuple]) -> None:
    """Refuse two samples with one ID.

    `samples` are sorted, and each starts with its ID and file.
    """
    for (name, file, *_), (next_name, next_file, *_) in pairwise(samples):
        if name == next_name:
            raise InputError(
                f"{file} and {next_file} would both be sample {name!r}. Rename one or leave it out."
            )


def named_files(folder: Path) -> list[tuple[str, Path]]:
    """List the FASTA files of one of q2-types' folders, each with its sample's ID.

    A file in a sample's own folder is named "sample/genome".
    """
    files = (path for path in folder.rglob("[!.]*.f*a") if path.is_file())
    return [(str(file.relative_to(folder).with_suffix("")), file) for file in files]
