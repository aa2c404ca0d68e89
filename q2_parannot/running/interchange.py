"""A launcher for parsl's interchange, to give as an executor's `interchange_launch_cmd`.

Parsl starts the interchange in the command's process group, so Ctrl-C kills it, and parsl's
clean-up then waits for ever for its answer. It also never notices that the command has died, and
keeps the workers alive with its heartbeats. This one has a group of its own and ends with its
parent.
"""

import os
import runpy
import shutil
import sys
import threading
import time
from pathlib import Path


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    os.setsid()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # `python -m` would let the user's own scripts stand in for the modules that parsl imports.
    sys.path = [folder for folder in sys.path if Path(folder) != Path.cwd()]
    runpy.run_path(shutil.which("interchange.py") or "interchange.py", run_name="__main__")
