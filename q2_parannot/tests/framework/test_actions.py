"""What must hold for every action."""

import os
import re

import pytest
from qiime2.sdk import PluginManager

from q2_parannot.tests.support import PROJECT, run

pytestmark = pytest.mark.plugin

ACTIONS = PluginManager().plugins["parannot"].actions


@pytest.mark.parametrize("name", ACTIONS)
def test_inputs_come_first_and_share_no_name_with_an_output(name):
    """Otherwise QIIME 2 never reuses the action's results, and q2cli muddles its options."""
    signature = ACTIONS[name].signature
    assert list(signature.signature_order) == [*signature.inputs, *signature.parameters]
    assert not signature.signature_order.keys() & signature.outputs.keys()


@pytest.mark.parametrize("name", [name for name in ACTIONS if not name.startswith("_")])
def test_each_action_is_explained_and_suits_q2galaxy(name):
    action, signature = ACTIONS[name], ACTIONS[name].signature
    assert action.description and action.examples
    assert all(spec.has_description() for spec in signature.signature_order.values())
    for spec in [*signature.inputs.values(), *signature.outputs.values()]:
        assert "Properties" not in str(spec.qiime_type)
    for key, spec in signature.parameters.items():
        assert not re.search(r"(List|Set)\[.*\] \|", str(spec.qiime_type))
        # q2galaxy would move an exclusive bound of 0 to 1e-6.
        assert "evalue" not in key or 0.0 in spec.qiime_type


def test_the_plugin_loads_beside_its_neighbours():
    assert {"parannot", "feature-classifier", "taxa", "metadata"} <= set(PluginManager().plugins)


def test_help_loads_no_heavy_library():
    done = run("qiime", "parannot", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "annotate-kos" in done.stdout and "q2_parannot" in loaded
    # pandas, which QIIME 2 needs, loads pyarrow by itself.
    assert not loaded & {"pyhmmer", "pyrodigal", "openpyxl", "matplotlib", "pooch"}


def test_no_science_module_imports_the_framework():
    for path in PROJECT.glob("q2_parannot/**/*.py"):
        if {"plugin", "framework", "tests", "plugin_setup.py"}.isdisjoint(
            path.relative_to(PROJECT).parts
        ):
            assert not re.search(
                r"(?m)^\s*(from|import) (qiime2|q2_types|\S*\.(plugin|framework))", path.read_text()
            ), path


def test_imports_between_analyses_point_one_way():
    package = PROJECT / "q2_parannot"
    analyses = {path.parent.name for path in package.glob("*/plugin")}
    uses = {
        (path.relative_to(package).parts[0], name)
        for path in package.rglob("*.py")
        for name in re.findall(r"(?m)^from q2_parannot\.(\w+)", path.read_text())
        if name in analyses and not {"tests", name} & {path.relative_to(package).parts[0]}
    }
    assert {use for use in uses if use[0] not in ("plugin_setup.py", "tutorial.py")} == {
        ("ko", "genes"),
        ("taxonomy", "blast"),
        ("functions", "ko"),
        ("functions", "profiling"),
    }
