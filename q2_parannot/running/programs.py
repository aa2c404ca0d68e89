"""The one way to run an external program."""

import errno
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from q2_parannot.errors import ProgramError

from .guardian import end_processes, guard

_COMPLAINT = re.compile(r"error|\(ERR\)|fatal|exception|could not|cannot|out of memory", re.I)
_LAST_LINES = 8
_LINE_BYTES = 1000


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
                guard(process.pid)
                yield process.stdout
                process.stdout.close()
                process.wait()
            except BaseException:
                end_processes([process.pid] if process.poll() is None else [])
                raise
        if status := process.returncode:
            ending = (
                f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
            )
            if shutil.disk_usage(cwd).free < 2**20:  # which few programs say in plain words
                raise OSError(errno.ENOSPC, f"No space left for {arguments[0]}", str(cwd))
            raise ProgramError("\n".join([shlex.join(arguments), f"{ending}:", *_excerpt(log)]))


def _excerpt(log: IO[bytes]) -> list[str]:
    """Pick a log's first line, first complaint and last lines. The cause often precedes a usage."""
    log.seek(0)
    pieces = iter(lambda: log.readline(_LINE_BYTES), b"")
    lines = filter(None, (piece.decode(errors="replace").rstrip() for piece in pieces))
    picked: dict[int, str] = {}
    last: deque[tuple[int, str]] = deque(maxlen=_LAST_LINES)
    complained = False
    for number, line in enumerate(lines):
        first_complaint = not complained and bool(_COMPLAINT.search(line))
        complained |= first_complaint
        if number == 0 or first_complaint:
            picked[number] = line
        last.append((number, line))
    picked.update(last)
    excerpt = []
    for number, line in sorted(picked.items()):
        excerpt += [line] if number == 0 or number - 1 in picked else ["...", line]
    return excerpt


def run_program(
    command: Sequence[object], *, package: str, cwd: Path, environment: Mapping[str, str] = {}
) -> str:
    """Run a program that prints little, as `program_output` does, and return what it printed."""
    with program_output(command, package=package, cwd=cwd, environment=environment) as output:
        return output.read().decode(errors="replace")
