"""A private Slurm of one node, on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from q2_parannot.tests.support import run, unavailable

CONFIG = """\
ClusterName=parannot
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 NodeHostname={host} CPUs=4 RealMemory=8192
PartitionName=main Nodes=node Default=YES
"""


@contextmanager
def private_slurm():
    """Gives its folder, which holds slurm.conf and the log of finished jobs."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    programs = {name: shutil.which(name, path=path) for name in ("munged", "slurmctld", "slurmd")}
    if not all(programs.values()):
        unavailable("needs Slurm: make test-cluster")
    # Not pytest's folder, as the path of a socket must be short.
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        folder = Path(name)
        for part in ("state", "spool"):
            (folder / part).mkdir()
        facts = {"host": socket.gethostname().split(".")[0], "user": getpass.getuser()}
        (folder / "slurm.conf").write_text(CONFIG.format(folder=folder, ports=_ports(), **facts))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}

        def start(program, *options):
            log = running.enter_context((folder / f"{program}.log").open("w"))
            process = subprocess.Popen(
                [programs[program], *options], env=environment, stdout=log, stderr=log
            )
            running.callback(process.wait)
            running.callback(process.terminate)

        def wait_for(condition):
            deadline = time.monotonic() + 60
            while not condition():
                assert time.monotonic() < deadline, [p.read_text() for p in folder.glob("*.log")]
                time.sleep(0.2)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start(
            "munged",
            "--foreground",
            "--force",
            *(f"--{k}={folder}/munge.{v}" for k, v in files.items()),
        )
        wait_for((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        wait_for(lambda: run("sinfo", "-ho", "%t", env=environment).stdout == "idle\n")
        try:
            yield folder
        finally:
            run("scancel", "--partition", "main", env=environment)
            wait_for(lambda: not run("squeue", "-h", env=environment).stdout)


def _ports():
    with socket.socket() as one, socket.socket() as other:
        for listener in (one, other):
            listener.bind(("127.0.0.1", 0))
        return [listener.getsockname()[1] for listener in (one, other)]
