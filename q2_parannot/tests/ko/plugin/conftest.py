import pytest
from qiime2 import Artifact


@pytest.fixture(scope="session")
def db(kofam_folder):
    return Artifact.import_data("KofamDB", str(kofam_folder), "KofamFolder")


@pytest.fixture(scope="session")
def sequences(sample_folder):
    return Artifact.import_data("GeneSets", str(sample_folder), "FastaFolder")
