import os

import pytest
from qiime2.sdk import parallel_config

from q2_parannot.running.threads import available_cpus
from q2_parannot.tests.support import PROJECT, run

from .study import config_from

RECIPES = sorted(path.stem for path in PROJECT.glob("recipes/parsl/*.toml"))
# The second is its name in 2024.5.
load_config = getattr(parallel_config, "load_config_from_file", None) or (
    parallel_config.get_config_from_file
)


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_loads_and_maps_real_actions(recipe, actions, tmp_path, monkeypatch):
    (tmp_path / "slurm.conf").touch()  # or Slurm's commands would ask DNS for a cluster
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    config, mapping = load_config(config_from(recipe, tmp_path))
    labels = {executor.label for executor in config.executors}
    assert "default" in labels
    assert all(executor.encrypted and executor.address for executor in config.executors)
    mapped = mapping.get("parannot", {})
    assert set(mapped) <= set(actions) and {"default", *mapped.values()} == labels


def test_the_pbs_recipe_as_far_as_its_submit_script(tmp_path, monkeypatch):
    (qsub := tmp_path / "qsub").write_text('#!/bin/sh\necho "$@"\n')
    qsub.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))  # so that no real qsub can get it
    config, _ = load_config(config_from("pbs-pro", tmp_path))
    provider = config.executors[0].provider
    provider.script_dir = str(tmp_path)
    if hasattr(provider, "channel"):  # parsl 2024.4's, which has kept the PATH of its import
        provider.channel = type(provider.channel)(script_dir=str(tmp_path))
    arguments = provider.submit("workers", 1)
    [script] = tmp_path.glob("parsl.*")
    assert arguments == f"-q main {script}"
    lines = script.read_text().splitlines()
    assert {"#PBS -l select=1:ncpus=16:mem=32gb", "#PBS -l walltime=04:00:00"} <= set(lines)
    run("/bin/bash", "-n", script)


@pytest.mark.parametrize(
    "variables, expected",
    [
        ({}, 8),
        ({"SLURM_CPUS_ON_NODE": "4"}, 4),
        ({"NCPUS": "6", "PARSL_WORKER_COUNT": "3"}, 2),
        ({"GALAXY_SLOTS": "64", "NSLOTS": ""}, 8),
        ({"PARSL_WORKER_COUNT": "9"}, 1),
    ],
)
def test_cpus_are_counted_by_the_allocation(variables, expected, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    monkeypatch.setattr(os, "environ", variables)
    assert available_cpus() == expected
