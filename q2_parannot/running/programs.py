"""The one way to run an external program."""

import errno
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from q2_parannot.errors import ProgramError


@contextmanager
def program_output(
    command: Sequence[object], *, package: str, cwd: Path, environment: Mapping[str, str] = {}
) -> Iterator[IO[bytes]]:
    """Run a program, and yield its output for the caller to read to the end.

    Args:
        package: What to tell the user to install if the program is missing.
        environment: Variables to set, on top of this process's own.

    Raises:
        ProgramError: The program is not on PATH, or it failed.
        OSError: It failed, and the disk of `cwd` is full.
    """
    arguments = list(map(str, command))
    if not shutil.which(arguments[0]):
        raise ProgramError(f"{arguments[0]} is not on PATH. Install {package}.")
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            arguments,
            cwd=cwd,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
        ) as process:
            assert process.stdout
            try:
                yield process.stdout
            except BaseException:
                process.kill()
                raise
        if status := process.returncode:
            ending = (
                f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
            )
            log.seek(max(0, log.tell() - 2000))
            last_words = log.read().decode(errors="replace").strip().splitlines()[-8:]
            if shutil.disk_usage(cwd).free < 2**20:  # which few programs say in plain words
                raise OSError(errno.ENOSPC, f"No space left for {arguments[0]}", str(cwd))
            raise ProgramError("\n".join([shlex.join(arguments), f"{ending}:", *last_words]))


def run_program(
    command: Sequence[object], *, package: str, cwd: Path, environment: Mapping[str, str] = {}
) -> str:
    """Run a program that prints little, as `program_output` does, and return what it printed."""
    with program_output(command, package=package, cwd=cwd, environment=environment) as output:
        return output.read().decode(errors="replace")
