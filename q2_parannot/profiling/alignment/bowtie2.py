"""Running Bowtie2."""

from pathlib import Path

from q2_parannot.running.programs import run_program

PACKAGE = "Bowtie2 (bowtie2 on Debian and in conda)"


def run_bowtie2(*command: object, cwd: Path) -> str:
    """Run one of Bowtie2's programs, and return its output."""
    return run_program(command, package=PACKAGE, cwd=cwd)


def bowtie2_version() -> str:
    return run_bowtie2("bowtie2", "--version", cwd=Path("/")).partition("\n")[0].split()[-1]
