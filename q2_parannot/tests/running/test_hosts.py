"""Workers on other hosts, which share only the cache: `make test-cluster`."""

import re
import subprocess

import pytest
import tomlkit

from q2_parannot.tests.support import run, unavailable

from .hosts import CACHE, HOME, LOGIN_ADDRESS, launcher, private_hosts, why_impossible
from .study import config_from

pytestmark = pytest.mark.cluster


@pytest.fixture
def hosts(study):
    if reason := why_impossible():
        unavailable(reason)
    with private_hosts(study.folder, study.folder / "cache") as hosts:
        yield hosts


def test_the_hosts_share_only_the_cache(hosts, study):
    login, nodes = hosts
    run(*login.command("touch", "/tmp/own", f"{HOME}/own", "/dev/shm/own", f"{CACHE}/shared"))
    run(*login.command("touch", "/var/tmp/own"), status=1)
    for node in nodes:
        paths = ["/tmp/own", f"{HOME}/own", "/dev/shm/own", study.folder, f"{CACHE}/shared"]
        assert run(*node.command("ls", "-d", *paths), status=2).stdout == f"{CACHE}/shared\n"
    networks = {
        subprocess.check_output(host.command("readlink", "/proc/self/ns/net"))
        for host in (login, *nodes)
    }
    assert len(networks | {subprocess.check_output(["readlink", "/proc/self/ns/net"])}) == 4


@pytest.mark.parametrize("name", ["search-blast", "annotate-kos"])
def test_two_nodes_give_the_serial_result(name, hosts, study):
    login, nodes = hosts
    config = tomlkit.parse(config_from("slurm", login.home).read_text()).unwrap()
    [executor] = config["parsl"]["executors"]
    # Parsl keeps its keys in runinfo/, which these nodes cannot see.
    executor |= {"address": LOGIN_ADDRESS, "encrypted": False, "max_workers_per_node": 1}
    executor["provider"] = {
        "class": "LocalProvider",
        **dict.fromkeys(["init_blocks", "min_blocks", "max_blocks"], 2),
        "launcher": {"class": "WrappedLauncher", "prepend": launcher(nodes)},
    }
    (login.home / "hosts.toml").write_text(tomlkit.dumps(config))

    command = study.command(name, "--parallel-config", "hosts.toml", cache=CACHE)
    run(*login.command(*command), timeout=180)
    study.assert_same_as_serial(name, output=login.home / "out")

    assert not list(login.home.glob("runinfo/**/worker_*.log"))
    for node in nodes:
        [log] = node.home.glob("runinfo/**/worker_*.log")
        assert re.search("Completed executor task", log.read_text())
        assert not list(node.tmp.glob(".parannot-*")), "scratch files were left"
