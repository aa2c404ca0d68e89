"""Starting a command, signalling it, and watching every process that it started."""

import os
import shutil
import signal
import subprocess
import time
import uuid
from contextlib import contextmanager, suppress

import psutil

from q2_parannot.tests.support import new_folder

LIMITS = {signal.SIGINT: 10, signal.SIGTERM: 10, signal.SIGKILL: 120}


class Run:
    """A command in a process group of its own, as a shell starts it."""

    def __init__(self, command, folder, environment):
        self._mark, self._seen = str(uuid.uuid4()), set()
        self.log = folder / f"{self._mark}.log"
        with self.log.open("w") as log:
            self.main = subprocess.Popen(
                list(map(str, command)),
                cwd=folder,
                env=environment | {"RUN_MARK": self._mark},  # parsl's workers are not its children
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def processes(self):
        """The command line of each living process of the run."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("RUN_MARK") == self._mark:
                    self._seen |= {process, *process.children()}  # a new title hides the mark
        living = {}
        for process in self._seen:
            with suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    living[process] = " ".join(process.cmdline())
        return living

    def wait_for(self, condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert self.main.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)

    def stop(self, number, *running, group=True, delay=0):
        """Send a signal while these programs are running, and see every process end.

        `delay` is the seconds that the command itself then sleeps.
        """
        before = " ".join(self.processes().values())
        assert all(name in before for name in running), before
        (os.killpg if group and number != signal.SIGKILL else os.kill)(self.main.pid, number)
        deadline = time.monotonic() + LIMITS[number] + delay
        while left := self.processes():
            assert time.monotonic() < deadline, f"{left}\n{self.log.read_text()}"
            time.sleep(0.2)
        assert self.main.wait()


@contextmanager
def started(command, folder, environment=os.environ):
    running = Run(command, folder, environment)
    try:
        yield running
    finally:
        for process in running.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        running.main.wait()


def stalling(program, reads, folder, after):
    """An environment in which a real program waits for its input, after `after` ordinary tasks.

    Returns it with the file that appears when the program waits.
    """
    folder = new_folder(folder)
    (folder / program).write_text(
        f"""#!/bin/sh
        case "$*" in *{reads}*) echo >> "$0.calls"; n=$(wc -l < "$0.calls");; *) n=0;; esac
        if [ $n -le {after} ]; then exec {shutil.which(program)} "$@"; fi
        rm {reads}; mkfifo {reads}; (sleep 0.5; touch "$0.stalled") &
        {shutil.which(program)} "$@"
        """
    )
    (folder / program).chmod(0o755)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}, folder / f"{program}.stalled"
