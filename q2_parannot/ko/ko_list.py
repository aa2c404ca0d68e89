"""KOfam's `ko_list`: each KO's threshold, the score that it applies to, and its definition."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..text import read_lines

COLUMNS = ("knum", "threshold", "score_type", "definition")
MISSING = ("-", "")


class KO(NamedTuple):
    name: str
    threshold: float | None
    score_type: str  # "full" or "domain"
    definition: str


def read_ko_list(path: Path) -> list[KO]:
    kos: dict[str, KO] = {}
    for line, fields in _rows(path):
        try:
            ko = _parse(*fields)
            if kos.setdefault(ko.name, ko) != ko:
                raise ValueError(f"{ko.name} is listed twice, differently")
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}. Correct the row.") from None
    return list(kos.values())


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The needed fields of each row below the header."""
    lines = read_lines(path)
    separator, header = _find_header(path, lines)
    places = [header.index(column) for column in COLUMNS]
    for number, line in lines:
        fields = _split(line, separator)
        if not any(fields) or line.startswith("#"):
            continue
        if len(fields) <= max(places) or any(fields[len(header) :]):
            raise InputError(
                f"{path}, line {number}: {len(fields)} fields, where the header has "
                f"{len(header)}. Correct the row, or download the file again."
            )
        yield number, [fields[place] for place in places]


def _find_header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[str, list[str]]:
    for _, line in lines:
        for separator in "\t,;|":
            header = _split(line.lstrip("#").lower(), separator)
            if set(COLUMNS) <= set(header):
                return separator, header
    raise InputError(
        f"{path} has no tab-separated header with the columns {', '.join(COLUMNS)}. "
        "Use the ko_list that came with the profiles."
    )


def _split(line: str, separator: str) -> list[str]:
    # A line at a time, so that a stray quote cannot swallow the rows below it.
    return [field.strip() for field in next(csv.reader([line], delimiter=separator))]


def _parse(name: str, threshold: str, score_type: str, definition: str) -> KO:
    if not name:
        raise ValueError("the KO has no name")
    if score_type.lower() not in ("full", "domain", *MISSING):
        raise ValueError(f"the score type of {name} is {score_type!r}, not full, domain or -")
    if bool(threshold) != bool(score_type):
        raise ValueError(f"{name} has a blank threshold or score type; write - for none")
    score_type = "domain" if score_type.lower() == "domain" else "full"
    if threshold in MISSING:
        return KO(name, None, score_type, definition)
    # A comma before one or two digits can only be a decimal comma.
    if not re.fullmatch(r"[-+]?\d+(\.\d*|,\d\d?)?", threshold):
        raise ValueError(f"the threshold of {name} is {threshold!r}, not a number like 1234.56")
    return KO(name, float(threshold.replace(",", ".")), score_type, definition)
