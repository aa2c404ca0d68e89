"""Samples of reads, and SOAPMetaS's lists of their files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from q2_parannot.errors import InputError
from q2_parannot.files.delimited import Layout, read_table
from q2_parannot.files.samples import check_sample_id

from .fastq import Block, check_mates, in_step, read_blocks

_SEQUENCE_FILE = r"(?i:\w\.(f(ast|n)?[aq]|[sb]am|gz|bz2|xz|zst)\b)"


class ReadSet(NamedTuple):
    """One sample's files of reads."""

    sample_id: str
    runs: list[tuple[Path, ...]]  # each is one file, or two of mates

    def blocks(self) -> Iterator[list[Block]]:
        """Yield the reads of each run in turn, with a block for each mate."""
        with naming_sample(self.sample_id):
            for paths in self.runs:
                done = 0
                for mates in in_step([read_blocks(path) for path in paths], paths):
                    check_mates(mates, paths, done)
                    done += len(mates[0])
                    yield mates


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


def read_file_list(path: Path, of_reads: bool) -> list[Entry]:
    """Read lines of a read group, a sample and its files, which may be relative to the list.

    A line has one file of alignments, or one or two `of_reads`.
    """
    most_files, wanted = (2, "one or two files") if of_reads else (1, "a file")

    def parse(fields: list[str]) -> Entry:
        if (
            len(fields) > 1
            and re.search(_SEQUENCE_FILE, fields[1])
            and _exists(path.parent / fields[1])
        ):
            raise ValueError(f"{fields[1]} is a file, where the sample should be")
        if not 1 <= len(fields) - 2 <= most_files:
            raise ValueError(f"the line has too {'few' if len(fields) < 3 else 'many'} fields")
        files = tuple(path.parent / name.removeprefix("file://") for name in fields[2:])
        if missing := [file for file in files if not _exists(file)]:
            raise ValueError(f"there is no file {missing[0]} (a path may be relative to the list)")
        check_sample_id(fields[1], in_manifest=of_reads)
        return Entry(fields[0], fields[1], files)

    layout = Layout(
        columns=f"a read group, a sample and {wanted}",
        named=2 + most_files,
        header=r"sample.*\W\w*(file|path|fastq|fq|sam|bam|read|forward|r1)",
        data=rf"{_SEQUENCE_FILE}|\s\.*/\w+/",
    )
    return [entry for _, entry in read_table(path, layout, parse)]


def _exists(file: Path) -> bool:
    return os.path.isfile(file)  # noqa: PTH113 (Path.is_file fails on an overlong name)


def read_fastq_list(path: Path, paired: bool) -> ReadSets:
    """Read a list of FASTQ files as samples, pooling each one's read groups.

    Unless `paired`, mates become single reads.
    """
    entries = read_file_list(path, of_reads=True)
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
