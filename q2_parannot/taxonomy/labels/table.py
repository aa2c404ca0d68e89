"""QIIME 2's taxonomy table: Feature ID, Taxon and any other columns."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from q2_parannot.errors import InputError
from q2_parannot.files.tables import write_rows
from q2_parannot.files.text import read_lines

_CONFIDENCE_COLUMNS = ("confidence", "consensus")


@dataclass(frozen=True)
class TaxonomyTable:
    header: list[str]
    rows: dict[str, list[str]]  # by ID, as written

    @classmethod
    def read(cls, path: Path) -> "TaxonomyTable":
        lines = ((number, line) for number, line in read_lines(path) if not line.startswith("#q2:"))
        records = (
            (number, next(csv.reader([line], dialect="excel-tab"))) for number, line in lines
        )
        _, header = next(records, (0, []))
        if header[:2] != ["Feature ID", "Taxon"]:
            raise InputError(f"{path} does not begin with the columns Feature ID and Taxon.")
        rows: dict[str, list[str]] = {}
        for number, row in records:
            if row[0].strip() in rows:
                raise InputError(f"{path}, line {number}: {row[0]} appears twice. Keep one row.")
            rows[row[0].strip()] = row + [""] * (len(header) - len(row))
        return cls(header, rows)

    @property
    def labels(self) -> dict[str, str]:
        return {name: row[1] for name, row in self.rows.items()}

    def confidence(self, name: str) -> str:
        return next((self.rows[name][column] for column in self._confidence_columns()), "")

    def write(self, path: Path, new_labels: Mapping[str, str]) -> None:
        """Write the table with some labels replaced. Their confidence was the old label's, so it
        goes.
        """
        stale = self._confidence_columns()

        def updated(name: str, row: list[str]) -> list[str]:
            if name not in new_labels:
                return row
            return [
                row[0],
                new_labels[name],
                *("" if n in stale else row[n] for n in range(2, len(row))),
            ]

        write_rows(path, [self.header, *(updated(*item) for item in self.rows.items())])

    def _confidence_columns(self) -> list[int]:
        return [
            n for n, title in enumerate(self.header) if title.strip().lower() in _CONFIDENCE_COLUMNS
        ]
