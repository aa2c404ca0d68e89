import pytest
from qiime2.sdk import PluginManager
from qiime2.sdk.usage import ExecutionUsage

pytestmark = pytest.mark.plugin

EXAMPLES = {
    name: example
    for action in PluginManager().plugins["parannot"].actions.values()
    for name, example in action.examples.items()
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_usage_example(name):
    """Each example makes assertions about its own outputs."""
    EXAMPLES[name](ExecutionUsage())
