"""What must hold for every action."""

import pytest
from qiime2.sdk import PluginManager

pytestmark = pytest.mark.plugin

ACTIONS = PluginManager().plugins["parannot"].actions


@pytest.mark.parametrize("name", ACTIONS)
def test_inputs_come_first_and_share_no_name_with_an_output(name):
    """Otherwise QIIME 2 never reuses the action's results, and q2cli muddles its options."""
    signature = ACTIONS[name].signature
    assert list(signature.signature_order) == [*signature.inputs, *signature.parameters]
    assert not signature.signature_order.keys() & signature.outputs.keys()
