"""Running a `qiime` command, and watching what it and its workers use."""

import os
import re
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

WORKSTATION = Path(__file__).parents[1] / "recipes/parsl/workstation.toml"


class Usage(NamedTuple):
    wall: float
    cpu: float  # without any workers'
    private: float  # the most MiB that one process held and no file backs
    mapped: float  # the most MiB of the cache's files in memory, added up over the processes
    mapped_once: float  # the same, with pages that processes share counted once


def qiime(words: str, *more: object, cwd: Path) -> Usage:
    return command_usage(f"qiime {words}", *more, cwd=cwd)


def command_usage(words: str, *more: object, cwd: Path) -> Usage:
    """Run one of this environment's commands."""
    mark = str(uuid.uuid4())  # parsl's workers are not its children
    program, *arguments = words.split()
    command = [f"{sys.prefix}/bin/{program}", *arguments, *map(str, more)]
    before, peaks = _totals(), Counter[str]()
    with subprocess.Popen(
        command, cwd=cwd, env=os.environ | {"RUN_MARK": mark}, stdout=subprocess.DEVNULL
    ) as process:
        while process.returncode is None:
            peaks |= _memory(mark)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        sys.exit(f"{words} failed.")
    wall, cpu = (after - first for after, first in zip(_totals(), before, strict=True))
    private, mapped, once = (peaks[key] / 1024 for key in ("private", "Rss", "Pss"))
    return Usage(wall, cpu, private, mapped, once)


def _totals() -> tuple[float, float]:
    return time.perf_counter(), sum(os.times()[2:4])


def _memory(mark: str) -> Counter[str]:
    kibibytes = Counter[str]()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            # Workers rename themselves, which wipes what others see of their environment.
            if not any(
                p.environ().get("RUN_MARK") == mark for p in [process, *process.parents()[:1]]
            ):
                continue
            maps = Path(f"/proc/{process.pid}/smaps").read_text()
            kibibytes |= Counter(private=sum(map(int, re.findall(r"Anonymous: +(\d+)", maps))))
            for rss, pss in re.findall(
                r"/cache/data/.*\n(?:.*\n){3}Rss: +(\d+).*\nPss: +(\d+)", maps
            ):
                kibibytes += Counter(Rss=int(rss), Pss=int(pss))
    return kibibytes
