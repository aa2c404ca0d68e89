"""Ending the processes that we started, even if we are killed outright.

A killed process can end nothing, so it names them to a guardian: this file, run as a script. The
guardian's input closes when its parent ends, for whatever reason, and it then ends what is left.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import psutil

_GRACE_SECONDS = 2
_lock = threading.Lock()


def guard(pid: int) -> None:
    """See to it that a process and its descendants do not outlive this one."""
    with _lock, suppress(BrokenPipeError):  # a run can do without a guardian that was killed
        pipe = _guardian().stdin
        assert pipe
        pipe.write(b"%d\n" % pid)


def end_processes(pids: Iterable[int]) -> None:
    """End processes and their descendants. Bowtie2, for one, is a script round the real program."""
    family = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            family += [process, *process.children(recursive=True)]
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        # Not psutil.wait_procs: it takes a child's status, and subprocess then reports success.
        deadline = time.monotonic() + _GRACE_SECONDS
        while (family := list(filter(_is_alive, family))) and time.monotonic() < deadline:
            time.sleep(0.02)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@cache
def _guardian() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, __file__],
        bufsize=0,
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of a signal to our group
    )


def _leave_guardian() -> None:
    """Let go of the parent's pipe in a fork, such as parsl 2024.4's interchange."""
    if _guardian.cache_info().currsize and (pipe := _guardian().stdin):
        pipe.close()
        _guardian.cache_clear()


os.register_at_fork(after_in_child=_leave_guardian)


def _watch() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    guarded: list[psutil.Process] = []  # which can tell when their PID has gone to another
    for line in sys.stdin:
        guarded = list(filter(_is_alive, guarded))
        with suppress(psutil.NoSuchProcess):
            guarded.append(psutil.Process(int(line)))
    end_processes(process.pid for process in guarded if _is_alive(process))


if __name__ == "__main__":
    _watch()
