import pytest
import qiime2.core.exceptions

from q2_parannot.errors import caution


def test_a_warning_is_of_the_kind_that_the_command_line_shows(actions):
    if not hasattr(qiime2.core.exceptions, "RachisWarning"):
        pytest.skip("this release of QIIME 2 has no such warnings")
    with pytest.warns(qiime2.core.exceptions.RachisWarning, match="Mind the gap"):
        caution("Mind the gap.")
