"""Parallel-kofamscan's `top-hits.xlsx`: a sheet of calls for each sample."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from q2_parannot.ko.assignments import AssignedSample, KOAssignments
from q2_parannot.lazy import openpyxl

WORKBOOK_FILE = "top-hits.xlsx"
EXCEL_ROWS = 1_048_576
MAP_SHEET = "sample-id-map"

_BAD_IN_NAME = re.compile(r"[\\/*?:\[\]\x00-\x1f\x7f]|^'|'$")
_BAD_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Sheet(NamedTuple):
    sample_id: str
    name: str
    rows: int


def write_workbook(assignments: KOAssignments, path: Path, max_rows: int = EXCEL_ROWS) -> None:
    """Write the calls as an Excel workbook, with a sheet for each sample.

    If some sample's ID cannot name a sheet, all sheets are numbered, and MAP_SHEET says which is
    whose. `max_rows` is the most that a sheet holds, counting its header.
    """
    samples = assignments.samples
    sheets = _sheets(samples, [sample.sample_id for sample in samples], max_rows)
    workbook = openpyxl.Workbook(write_only=True)
    workbook.properties.description = assignments.stamp
    if not _usable([sheet.name for sheet in sheets]):
        numbered = [
            ("FNA" if sample.input_type == "nucleotide" else "FAA") + str(number)
            for number, sample in enumerate(samples, 1)
        ]
        sheets = _sheets(samples, numbered, max_rows)
        sheet_names = ((sheet.sample_id, sheet.name) for sheet in sheets)
        _add_sheet(workbook, MAP_SHEET, ("sample_id", "sheet_name"), sheet_names)
    rows = assignments.rows("sequence_header", "KO")
    for sheet in sheets:
        _add_sheet(workbook, sheet.name, ("unigene_id", "KO"), islice(rows, sheet.rows))
    workbook.save(path)


def _sheets(samples: Sequence[AssignedSample], names: list[str], max_rows: int) -> list[Sheet]:
    """Plan the sheets, with the number of calls on each.

    A sample with more calls than a sheet holds goes on in "name (2)" and so forth.
    """
    room = max_rows - 1
    return [
        Sheet(
            sample.sample_id,
            f"{name} ({part})" if done else name,
            min(room, sample.calls - done),
        )
        for sample, name in zip(samples, names, strict=True)
        for part, done in enumerate(range(0, max(1, sample.calls), room), 1)
    ]


def _usable(names: list[str]) -> bool:
    """Say whether Excel would accept all of these as the names of one workbook's sheets."""
    folded = [name.casefold() for name in [*names, "history", MAP_SHEET]]
    return len(set(folded)) == len(folded) and all(
        0 < len(name) <= 31 and not _BAD_IN_NAME.search(name) for name in names
    )


def _add_sheet(
    workbook: openpyxl.Workbook, name: str, header: tuple[str, str], rows: Iterable[tuple]
) -> None:
    sheet = workbook.create_sheet(name)

    def text_cell(text: str) -> openpyxl.cell.Cell:
        # Excel reads _x0001_ as that character, which XML cannot hold.
        cell = openpyxl.cell.WriteOnlyCell(
            sheet, _BAD_IN_XML.sub(lambda bad: f"_x{ord(bad[0]):04X}_", text)
        )
        cell.data_type = "s"  # never a formula
        return cell

    sheet.append(header)
    for row in rows:
        sheet.append([text_cell(text) for text in row])
    sheet.close()  # or a big study runs out of file handles
