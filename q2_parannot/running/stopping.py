"""Stopping a run on a signal, and leaving none of parsl's workers behind."""

import os
import signal
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import InvalidStateError
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from q2_parannot.errors import RunError
from q2_parannot.lazy import parsl, parsl_providers

from .guardian import end_processes, guard
from .tasks import loaded_executors

_DEADLINE_SECONDS = 6
_STOPPED = "The run was stopped. Run the same command again to resume."


class Stopped(SystemExit):
    """A signal is ending this process."""


@contextmanager
def exiting_on(numbers: Collection[signal.Signals]) -> Iterator[None]:
    """Raise Stopped at any of these signals, and exit outright if cleaning up takes too long.

    It may: a thread cannot be interrupted, and QIIME 2 and parsl wait for dead processes. A signal
    that the caller already handles or ignores is left alone.
    """
    defaults = (signal.SIG_DFL, signal.default_int_handler)
    earlier = {number: signal.getsignal(number) for number in numbers}
    in_main_thread = threading.current_thread() is threading.main_thread()
    ours = [number for number in numbers if in_main_thread and earlier[number] in defaults]
    stopping = False

    def stop(number: int, _: object) -> None:
        nonlocal stopping
        if stopping:  # a second signal must not cut the clean-up short
            return
        stopping = True
        deadline = threading.Timer(_DEADLINE_SECONDS, os._exit, [128 + number])
        deadline.daemon = True
        deadline.start()
        with suppress(OSError):  # Ctrl-C also ends a `tee`
            os.write(2, f"{_STOPPED}\n".encode())
        raise Stopped(128 + number)

    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        if not stopping:
            for number in ours:
                signal.signal(number, earlier[number])


@contextmanager
def deaf_to_ctrl_c() -> Iterator[None]:
    """Keep Ctrl-C from the processes and threads that start here. This one gets it afterwards."""
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


@contextmanager
def guarding_workers() -> Iterator[None]:
    """Name parsl's processes on this machine to the guardian, as parsl starts them.

    QIIME 2 2024.10 runs a parallel pipeline outside the main thread, where no signal arrives. At
    Ctrl-C it closes parsl, which waits for the pipeline, so the pipeline's tasks are then failed.
    """
    done = threading.Event()

    def watch() -> None:
        known: set[int] = set()
        while not done.is_set():
            executors = _executors()
            interchanges = [executor.interchange_proc.pid for executor in executors]
            for pid in {*interchanges, *_local_jobs(executors)} - known:
                guard(pid)
                known.add(pid)
                if pid in interchanges:
                    with suppress(OSError):  # only a forked one, parsl 2024.4's, can be moved
                        os.setpgid(pid, pid)  # out of Ctrl-C's reach
            if _is_closing():
                abandon_tasks()
                return
            done.wait(0.2)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def abandon_tasks(lock: AbstractContextManager | None = None) -> None:
    """End parsl's workers, cancel its jobs and fail its tasks, so that nothing waits for them.

    Parsl's polling and clean-up would wait for ever for an interchange that the signal has killed.
    Any `lock` is held meanwhile, so that no worker dies with it.
    """
    executors = _executors()
    for executor in executors:
        executor.command_client.ok = False  # parsl's next question then fails at once
    with lock or nullcontext():
        end_processes(_local_jobs(executors))
        for executor in executors:
            if not _is_local(executor) and (jobs := _jobs(executor)):
                executor.provider.cancel(jobs)
            with suppress(InvalidStateError, RuntimeError):  # a task ended at the same moment
                executor.set_bad_state_and_fail_all(RunError(_STOPPED))


def _executors() -> list[Any]:
    """List the executors with worker processes in the parsl configuration that is loaded."""
    return [each for each in loaded_executors() if isinstance(each, parsl.HighThroughputExecutor)]


def _is_closing() -> bool:
    try:
        return parsl.dfk().cleanup_called
    except parsl.errors.NoDataFlowKernelError:
        return False


def _is_local(executor: Any) -> bool:
    return isinstance(executor.provider, parsl_providers.LocalProvider)


def _jobs(executor: Any) -> list[str]:
    """List the IDs of an executor's queued and running jobs."""
    jobs = executor.provider.resources.copy()  # as parsl's threads add to it
    return [job for job, facts in jobs.items() if not facts["status"].terminal]


def _local_jobs(executors: list[Any]) -> list[int]:
    """List the PIDs of the jobs that parsl runs on this machine without a scheduler."""
    return [int(job) for executor in filter(_is_local, executors) for job in _jobs(executor)]
