"""All four analyses through a real Slurm: `make test-cluster`."""

import re
import signal

import pytest

from q2_parannot.tests.support import run

from .signals import stalling, started
from .slurm import private_slurm
from .study import JOBS, config_from

pytestmark = pytest.mark.cluster

# Slurm starts jobs seconds apart, which is longer than these tasks take.
WAIT_FOR_TWIN = (
    "touch {label}.$SLURM_JOB_ID; until [ $(ls {label}.* | wc -l) -ge 2 ]; do sleep 0.1; done"
)


@pytest.fixture(scope="module")
def slurm():
    with private_slurm() as folder:
        yield folder


@pytest.mark.parametrize("name", JOBS)
def test_two_blocks_give_the_serial_result(name, slurm, study, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(slurm / "slurm.conf"))
    recipe, label = ("slurm-big-alignment", "big") if "profile" in name else ("slurm", "default")
    # Both blocks start at once, as tasks this short would be gone before a second was asked for.
    small = {
        "cores_per_node": 1,
        "mem_per_node": 2,
        "init_blocks": 2,
        "min_blocks": 2,
        "max_blocks": 2,
    }
    config = config_from(recipe, study.folder, provider=small, then=WAIT_FOR_TWIN)
    run(*study.command(name, "--parallel-config", config), cwd=study.folder, timeout=180)
    study.assert_same_as_serial(name)

    spans = []
    for block in study.folder.glob(f"runinfo/*/{label}/block-*"):
        [log] = block.glob("*/worker_*.log")  # one CPU was granted, so one worker
        times = re.findall(
            r"^(\S+ \S+) .*(?:Received|Completed) executor task", log.read_text(), re.M
        )
        spans.append((times[0], times[-1]))
    assert len(spans) == 2
    assert max(start for start, _ in spans) < min(end for _, end in spans), "they never overlapped"


def test_a_stopped_run_cancels_its_jobs(slurm, study, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(slurm / "slurm.conf"))
    small = {"cores_per_node": 1, "mem_per_node": 2, "max_blocks": 1}
    config = config_from("slurm", study.folder, provider=small)
    command = study.command("search-blast", "--parallel-config", config)
    environment, stalled = stalling("blastn", "queries", study.folder, after=0)
    with started(command, study.folder, environment) as running:
        running.wait_for(stalled.exists)
        assert run("squeue", "--noheader", "--states=PENDING,RUNNING").stdout
        running.stop(signal.SIGTERM, "interchange", "process_worker_pool", "blastn")
    assert not run("squeue", "--noheader", "--states=PENDING,RUNNING").stdout
