"""KofamScan's four text layouts, as a folder with a file for each sample.

`unannotated` is its --report-unannotated: a line for each record that would have none.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from q2_parannot.errors import InputError
from q2_parannot.ko.assignments import KOAssignments
from q2_parannot.ko.hits.lookup import RowsByProtein
from q2_parannot.ko.hits.run import KOHits
from q2_parannot.ko.inputs.records import RecordFolder
from q2_parannot.ko.rules import HIT

# Mark, name, KO, threshold, score, E-value and definition.
DetailRow = tuple[str, str, str, str, str, str, str]
DETAIL_HEADER = ("#", "gene name", "KO", "thrshld", "score", "E-value", "KO definition")


def write_detail_tsv(hits: KOHits, folder: Path, unannotated: bool = False) -> None:
    """Write each sample's hits to `folder`/<sample>.detail.tsv, separated by tabs."""

    def line(row: DetailRow) -> str:
        definition = '"{}"'.format(row[-1].replace('"', '""'))
        return "\t".join([*row[:-1], definition if row[2] else ""])

    rule = "\t".join(["#", *("-" * n for n in (9, 6, 7, 6, 9, 13))])
    header = [line(DETAIL_HEADER), rule + _note(hits)]
    lines = ((sample_id, line(row)) for sample_id, row in _detail_rows(hits, "", unannotated))
    write_per_sample(hits, folder, ".detail.tsv", lines, lambda _: header)


def write_detail(hits: KOHits, folder: Path, unannotated: bool = False) -> None:
    """Write each sample's hits to `folder`/<sample>.detail.txt, in aligned columns."""
    widths = {sample.sample_id: 19 for sample in hits.samples}
    for sample_id, _, name in _names(hits):
        widths[sample_id] = max(widths[sample_id], len(name))

    def line(sample_id: str, row: DetailRow) -> str:
        return "{:1} {:{width}} {:6} {:>7} {:>6} {:>9} {}".format(*row, width=widths[sample_id])

    def header(sample_id: str) -> list[str]:
        rule = " ".join("-" * n for n in (widths[sample_id], 6, 7, 6, 9, 21))
        return [line(sample_id, DETAIL_HEADER), "#-" + rule + _note(hits)]

    rows = _detail_rows(hits, "-", unannotated)
    lines = ((sample_id, line(sample_id, row)) for sample_id, row in rows)
    write_per_sample(hits, folder, ".detail.txt", lines, header)


def write_mapper(assignments: KOAssignments, folder: Path, unannotated: bool = True) -> None:
    """Write `folder`/<sample>.mapper.tsv, with a line for each call."""
    lines = (
        (sample_id, line)
        for sample_id, name, kos in _kos_of_each_record(assignments, unannotated)
        for line in [f"{name}\t{ko}" for ko in kos] or [name]
    )
    write_per_sample(assignments, folder, ".mapper.tsv", lines)


def write_mapper_one_line(
    assignments: KOAssignments, folder: Path, unannotated: bool = True
) -> None:
    """Write `folder`/<sample>.mapper-one-line.tsv, with each record and all its KOs on one line."""
    records = _kos_of_each_record(assignments, unannotated)
    lines = ((sample_id, "\t".join([name, *kos])) for sample_id, name, kos in records)
    write_per_sample(assignments, folder, ".mapper-one-line.tsv", lines)


def _note(hits: KOHits) -> str:
    """Word what a fast search leaves out. It ends the second line, as parsers skip just two."""
    return " fast search: weak hits are left out" if hits.depth else ""


def _names(stored: RecordFolder) -> Iterator[tuple[str, int, str]]:
    """Yield the sample, number and ID of each record."""
    for batch in stored.records():
        columns = (batch[name].to_pylist() for name in ("sample_id", "record", "sequence_id"))
        yield from zip(*columns, strict=True)


def _detail_rows(hits: KOHits, missing: str, unannotated: bool) -> Iterator[tuple[str, DetailRow]]:
    """Yield the sample and row of each hit of each record. `missing` fills an empty cell."""
    hits_of = RowsByProtein(hits.by_protein(), HIT, hits.record_count)
    kos, definitions = hits.kos["KO"].to_pylist(), hits.kos["definition"].to_pylist()
    thresholds = [missing if t is None else f"{t:.2f}" for t in hits.kos["threshold"].to_pylist()]
    for records in hits.records():
        sample_id, names = records["sample_id"][0].as_py(), records["sequence_id"].to_pylist()
        rows, positions = hits_of.find(records["sequence_hash"])
        marks = hits.marking_rule.passes_threshold(rows, hits.thresholds)
        found = zip(rows.tolist(), marks.tolist(), strict=True)
        for name, count in zip(names, np.bincount(positions, minlength=len(names)), strict=True):
            if unannotated and not count:
                yield sample_id, ("", name, missing, missing, missing, missing, missing)
            for (_, ko, score, evalue), marked in islice(found, count):
                mark, numbers = "*" if marked else "", (f"{score:.1f}", f"{evalue:.2g}")
                yield sample_id, (mark, name, kos[ko], thresholds[ko], *numbers, definitions[ko])


def _kos_of_each_record(
    assignments: KOAssignments, unannotated: bool
) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the sample, ID and KOs of each record."""
    called = groupby(assignments.rows("sample_id", "record", "KO"), key=itemgetter(0, 1))
    pending = next(called, None)
    for sample_id, record, name in _names(assignments):
        kos = []
        if pending and pending[0] == (sample_id, record):
            kos = [ko for *_, ko in pending[1]]
            pending = next(called, None)
        if kos or unannotated:
            yield sample_id, name, kos


def write_per_sample(
    stored: RecordFolder,
    folder: Path,
    ending: str,
    lines: Iterable[tuple[str, str]],
    header: Callable[[str], list[str]] = lambda _: [],
) -> None:
    """Write a file for every sample: its header, and then its `lines`, which come with its ID."""
    paths = {s.sample_id: folder / (s.sample_id + ending) for s in stored.samples}
    for sample_id, path in paths.items():
        # IDs come from an artifact, which anyone may have edited.
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"The sample ID {sample_id!r} cannot name a file. Rename the sample, and annotate "
                "again."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in header(sample_id)), encoding="utf-8")
    for sample_id, group in groupby(lines, key=itemgetter(0)):
        with paths[sample_id].open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for _, line in group)
