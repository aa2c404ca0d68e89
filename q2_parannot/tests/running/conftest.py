import tempfile
from pathlib import Path

import pytest

from .study import Study, make_inputs


@pytest.fixture(scope="session")
def study_inputs(actions, tmp_path_factory):
    return make_inputs(actions, tmp_path_factory.mktemp("study"))


@pytest.fixture
def study(actions, study_inputs, tmp_path):
    return Study(actions, study_inputs, tmp_path)


@pytest.fixture
def scratch(monkeypatch):
    # Not under tmp_path, as parsl's sockets need a short one.
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)
