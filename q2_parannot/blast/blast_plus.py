"""Running the programs of BLAST+."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from q2_parannot.errors import ProgramError
from q2_parannot.running.programs import program_output, run_program

OLDEST_VERSION = (2, 12)
_PACKAGE = "BLAST+ (ncbi-blast+ on Debian, blast in conda)"
_OFFLINE = {
    "BLAST_USAGE_REPORT": "false",
    "NCBI_CONFIG__BLAST__DATA_LOADERS": "blastdb",  # or an unknown ID is looked up at NCBI
    # Whatever the loaders, blast_formatter asks NCBI for a database that it cannot open. Without
    # the dispatcher, no program can find any of NCBI's services.
    "CONN_DISPD_DISABLE": "1",
    "BLASTDB": "",  # so that a name can only mean the database that we point to
}


def run_blast(*command: object, cwd: Path, **environment: str) -> str:
    """Run a program of BLAST+ with its use of the network turned off, and return its output."""
    return run_program(command, package=_PACKAGE, cwd=cwd, environment=_OFFLINE | environment)


def blast_lines(*command: object, cwd: Path) -> Iterator[str]:
    """Run a program as `run_blast` does, and stream the lines of its output."""
    with program_output(command, package=_PACKAGE, cwd=cwd, environment=_OFFLINE) as output:
        yield from (line.decode(errors="backslashreplace").rstrip("\n") for line in output)


@cache
def blast_version() -> tuple[int, ...]:
    """Find the version of the BLAST+ on PATH, refusing one older than OLDEST_VERSION."""
    said = run_blast("blastn", "-version", cwd=Path("/"))
    version = tuple(map(int, re.findall(r"\d+", said)[:3]))
    if version < OLDEST_VERSION:
        raise ProgramError(
            f"BLAST+ 2.12 or newer is needed, and PATH has {said.strip()}. Install a newer release."
        )
    return version


def blast_version_text() -> str:
    return ".".join(map(str, blast_version()))
