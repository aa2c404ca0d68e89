"""Waiting for a set of tasks: showing progress, and starting again those whose worker dies."""

import errno
import logging
import queue
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from q2_parannot.errors import RunError
from q2_parannot.lazy import parsl

ATTEMPTS = 4
# Parsl's names for a dead process and a dead job; its releases keep them in different modules.
_LOSSES = ("WorkerLost", "ManagerLost")
_QUIET_SECONDS = 30
_RESUME = "then run the same command again: finished tasks are kept."

logger = logging.getLogger(__name__)


def finished(result: Any) -> Future:
    """Wrap a result in a future that is already done."""
    future: Future = Future()
    future.set_result(result)
    return future


def loaded_executors() -> list[Any]:
    """List the executors of the parsl configuration that is loaded. A serial run has none."""
    try:
        return list(parsl.dfk().config.executors)
    except parsl.errors.NoDataFlowKernelError:
        return []


def run_tasks(
    name: str, starts: Sequence[Callable[[], Future]], is_reused: Callable[[Any], bool]
) -> list[Any]:
    """Start every task, report progress on stderr, and return the results in order.

    Args:
        name: What progress lines and messages call the tasks.
        starts: For each task, a function that submits it. It is called again if the worker dies.
        is_reused: Says whether a result was left by an earlier run.

    Raises:
        RunError: A task lost its worker ATTEMPTS times, or a disk is full.
    """
    results = {}
    ended: queue.SimpleQueue[tuple[int, int, Future]] = queue.SimpleQueue()

    def start(number: int, attempt: int) -> None:
        starts[number]().add_done_callback(lambda future: ended.put((number, attempt, future)))

    def collect(number: int, attempt: int, future: Future) -> None:
        if type(future.exception()).__name__ not in _LOSSES:
            results[number] = future.result()
            progress.count(is_reused(results[number]))
        elif attempt < ATTEMPTS:
            logger.warning(f"The worker of task {number + 1} of {name!r} died. Trying it again.")
            start(number, attempt + 1)
        else:
            raise RunError(
                f"Task {number + 1} of {name!r} lost its worker {ATTEMPTS} times. Give "
                f"workers more memory or a longer walltime, {_RESUME}"
            ) from future.exception()

    progress = _Progress(name, len(starts))
    with _explaining_a_full_disk():
        for number in range(len(starts)):
            start(number, attempt=1)
            while not ended.empty():
                collect(*ended.get())
        while len(results) < len(starts):
            try:
                collect(*ended.get(timeout=10 * _QUIET_SECONDS))
            except queue.Empty:
                progress.report()
    return [results[number] for number in range(len(starts))]


class _Progress:
    """A count of finished tasks, reported in whole lines as it mostly ends up in a job's log."""

    def __init__(self, name: str, total: int) -> None:
        self._name, self._total = name, total
        self._ran = self._reused = 0
        self._started = time.monotonic()
        self.report()

    def count(self, reused: bool) -> None:
        if reused:
            self._reused += 1
        else:
            self._ran += 1
        first_estimate = self._ran == 1 and not reused
        if first_estimate or not self._left or time.monotonic() > self._reported + _QUIET_SECONDS:
            self.report()

    @property
    def _left(self) -> int:
        return self._total - self._ran - self._reused

    def report(self) -> None:
        self._reported = time.monotonic()
        elapsed = self._reported - self._started
        line = (
            f"{self._name}: {self._total - self._left} of {self._total} tasks done "
            f"({self._reused} reused), {self._left} remaining; {_clock(elapsed)} so far"
        )
        if self._ran and self._left:
            line += f", about {_clock(elapsed / self._ran * self._left)} to go"
        print(line, file=sys.stderr, flush=True)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


@contextmanager
def _explaining_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # By its text, which survives being collected by shutil or sent from a worker.
        if not re.search(rf"\[Errno ({errno.ENOSPC}|{errno.EDQUOT})\]", str(error)):
            raise
        raise RunError(
            f"A disk is full ({error}). Make room where results are kept (the cache, or the output "
            f"folder) and in TMPDIR ({tempfile.gettempdir()} here), {_RESUME}"
        ) from error
