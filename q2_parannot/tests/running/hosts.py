"""Hosts made of namespaces: each has its own network, name, /tmp and home.

Run as a script, this file sets up a host from inside, or starts a job on one.
"""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

# A range set aside for documentation. No host has a route beyond the others.
LOGIN_ADDRESS, NODE_ADDRESSES = "192.0.2.1", ("192.0.2.11", "192.0.2.12")
CACHE, HOME = "/tmp/cache", "/tmp/home"
_UNSHARE = ["unshare", "--net", "--uts", "--mount"]
# A node's jobs end with it. The login host must see the nodes' processes, to start jobs there.
_OWN_PROCESSES = ["--pid", "--fork", "--kill-child", "--mount-proc"]
_IP = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin")


class Host(NamedTuple):
    pid: int
    tmp: Path  # its /tmp, as only the test sees it

    @property
    def home(self):
        return self.tmp / "home"

    def command(self, *words):
        return _entering(self.pid) + list(map(str, words))


def why_impossible():
    if not (_IP and shutil.which("unshare") and shutil.which("nsenter")):
        return "needs ip, unshare and nsenter: make test-cluster"
    link = [_IP, "link", "add", "one", "type", "veth", "peer", "name", "other"]
    trial = subprocess.run([*_UNSHARE, *_OWN_PROCESSES, *link], capture_output=True, text=True)
    return trial.returncode and f"cannot make namespaces, which takes root: {trial.stderr.strip()}"


@contextmanager
def private_hosts(folder, cache):
    """Gives a login host and two nodes, each wired only to it. All see `cache` at CACHE."""
    with ExitStack() as running:

        def start(name, *flags):
            (tmp := folder / name).mkdir()
            command = [*_UNSHARE, *flags, sys.executable, __file__, "boot", name, tmp, cache]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = running.enter_context(subprocess.Popen(command, **pipes))
            assert process.stdout.readline() == b"ready\n"
            [pid] = [child.pid for child in psutil.Process(process.pid).children()] or [process.pid]
            return Host(pid, tmp)

        def ip(host, words):
            subprocess.run(host.command(_IP, *words.split()), check=True)

        login, nodes = start("login"), [start(f"node{n}", *_OWN_PROCESSES) for n in range(2)]
        ip(login, "link set lo up")
        for number, (node, address) in enumerate(zip(nodes, NODE_ADDRESSES, strict=True)):
            wire = f"wire{number}"
            ip(login, f"link add {wire} type veth peer name {wire} netns {node.pid}")
            ip(node, "link set lo up")
            for host, own, peer in [
                (login, LOGIN_ADDRESS, address),
                (node, address, LOGIN_ADDRESS),
            ]:
                ip(host, f"address add {own} peer {peer} dev {wire}")
                ip(host, f"link set {wire} up")
        yield login, nodes


def launcher(nodes):
    """Word what to put before parsl's command for a block, to run it on the node of its number."""
    return " ".join([sys.executable, __file__, "job", ",".join(str(node.pid) for node in nodes)])


def _entering(pid):
    own = [f"HOME={HOME}", f"XDG_CACHE_HOME={HOME}/.cache", "TMPDIR=/tmp"]
    namespaces = ["--net", "--uts", "--mount", "--pid"]
    return ["nsenter", f"--target={pid}", *namespaces, "env", f"--chdir={HOME}", *own]


def _boot(name, tmp, cache):
    """Hide all that could be shared, and stay until the test closes our input."""
    socket.sethostname(name)
    Path(tmp, "home").mkdir()
    code = {Path(path).resolve() for path in [sys.prefix, Path(__file__).parents[3], *sys.path]}
    kept = {path: path for path in sorted(code) if Path("/tmp") in path.parents and path.is_dir()}
    for source, target in [*kept.items(), (cache, Path(CACHE))]:
        (point := Path(tmp, target.relative_to("/tmp"))).mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", "--bind", source, point], check=True)
    for words in [
        ["--rbind", tmp, "/tmp"],
        ["-t", "tmpfs", "private", "/dev/shm"],
        ["-o", "remount,bind,ro", "/"],  # in this namespace alone
    ]:
        subprocess.run(["mount", *words], check=True)
    print("ready", flush=True)
    sys.stdin.read()


def _job(pids, *command):
    [block] = (int(word.partition("=")[2]) for word in command if word.startswith("--block_id="))
    os.execvp("nsenter", [*_entering(pids.split(",")[block]), *command])


if __name__ == "__main__":
    {"boot": _boot, "job": _job}[sys.argv[1]](*sys.argv[2:])
