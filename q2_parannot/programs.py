"""The one way to run an external program."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


class ProgramError(RuntimeError):
    """A program is missing or failed. On a cluster its log is elsewhere, so this quotes it."""


def run_program(
    command: Sequence[object], *, package: str, cwd: Path, environment: Mapping[str, str]
) -> str:
    """Run a program from `package` and return what it printed. Have big outputs sent to files."""
    arguments = list(map(str, command))
    if not shutil.which(arguments[0]):
        raise ProgramError(f"{arguments[0]} is not on PATH. Install {package}.")
    done = subprocess.run(
        arguments,
        cwd=cwd,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        ending = (
            f"was killed by signal {-done.returncode}"
            if done.returncode < 0
            else f"failed with status {done.returncode}"
        )
        last_words = "\n".join((done.stderr or done.stdout).strip().splitlines()[-8:])
        raise ProgramError(f"{shlex.join(arguments)}\n{ending}:\n{last_words}")
    return done.stdout
