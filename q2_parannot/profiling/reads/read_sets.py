"""Samples of reads, and SOAPMetaS's lists of their files."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from q2_parannot.errors import InputError
from q2_parannot.files.text import read_table

from .fastq import Block, in_step, read_blocks


class ReadSet(NamedTuple):
    """One sample's files of reads."""

    sample_id: str
    runs: list[tuple[Path, ...]]  # each is one file, or two of mates

    def blocks(self) -> Iterator[list[Block]]:
        """Yield the reads of each run in turn, with a block for each mate."""
        with naming_sample(self.sample_id):
            for paths in self.runs:
                yield from in_step([read_blocks(path) for path in paths], paths)


class ReadSets(list[ReadSet]):
    """The samples of a run, sorted by ID."""


class Entry(NamedTuple):
    """One line of a list of files."""

    read_group: str
    sample_id: str
    paths: tuple[Path, ...]


@contextmanager
def naming_sample(sample_id: str) -> Iterator[None]:
    """Put the sample's ID in front of any InputError that is raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Sample {sample_id}: {error}") from error


def read_file_list(path: Path, most_files: int) -> list[Entry]:
    """Read lines of a read group, a sample and its files, which may be relative to the list."""
    entries: list[Entry] = []
    for number, fields in read_table(path):
        files = tuple(path.parent / name.removeprefix("file://") for name in fields[2:])
        names_a_file = {".", "/"} & set("".join(fields[2:])) or any(map(Path.exists, files))
        if not entries and not names_a_file and len(fields) != 2:
            continue  # a title or a header
        if not 1 <= len(files) <= most_files or not fields[1] or "/" in fields[1]:
            raise InputError(
                f"{path}, line {number}: give a read group, a sample name without '/', and "
                f"{'a file' if most_files == 1 else 'one or two files'}, separated by tabs."
            )
        if missing := [file for file in files if not file.is_file()]:
            raise InputError(
                f"{path}, line {number}: there is no file {missing[0]}. Correct the path, which "
                "may be relative to the list."
            )
        entries.append(Entry(fields[0], fields[1], files))
    if not entries:
        raise InputError(
            f"{path} lists no files. Add a line for each read group, with its sample and files."
        )
    return entries


def read_fastq_list(path: Path, paired: bool) -> ReadSets:
    """Read a list of FASTQ files as samples, pooling each one's read groups.

    Unless `paired`, mates become single reads.
    """
    entries = read_file_list(path, most_files=2)
    files = Counter(file.resolve() for entry in entries for file in entry.paths)
    if repeated := [file for file, count in files.items() if count > 1]:
        raise InputError(f"{path} lists {repeated[0]} more than once. List each file once.")
    runs: defaultdict[str, list[tuple[Path, ...]]] = defaultdict(list)
    for entry in entries:
        if paired and len(entry.paths) != 2:
            raise InputError(
                f"{path}: read group {entry.read_group} has one file, so these are not paired-end "
                "reads. Add its second file, or import the list as single-end reads."
            )
        runs[entry.sample_id] += [entry.paths] if paired else [(file,) for file in entry.paths]
    return ReadSets(ReadSet(*item) for item in sorted(runs.items()))


def pool(sample: ReadSet, targets: list[Path]) -> None:
    """Write a sample's reads as one file, or one for each mate."""
    with ExitStack() as stack:
        files = [
            stack.enter_context(xopen(path, "wb", compresslevel=1, threads=0)) for path in targets
        ]
        for mates in sample.blocks():
            for file, block in zip(files, mates, strict=True):
                file.write(block.with_upper_case_bases())
