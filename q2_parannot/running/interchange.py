"""A launcher for parsl's interchange, to give as an executor's `interchange_launch_cmd`.

Parsl starts the interchange in the command's process group, so Ctrl-C kills it, and parsl's
clean-up then waits for ever for its answer. It also never notices that the command has died, and
keeps the workers alive with its heartbeats. `stopping.py` handles both while a command runs a
step. This one has a group of its own and ends with its parent, so it serves scripts too. The parsl
of QIIME 2 2026.1 and earlier has no such setting.
"""

import os
import threading
import time

from .worker import forget_working_folder, run_script


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    os.setsid()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    forget_working_folder()
    run_script("interchange.py")
