import functools
import shutil

import pytest

from q2_parannot.profiling.alignment.index import IndexSource, build_index
from q2_parannot.profiling.markers.folder import import_markers
from q2_parannot.tests.support import new_folder

REFERENCES = {
    "v20_subset": "markers.fna.gz",
    "sgb_toy": "mpa_vJan21_TOY_CHOCOPhlAnSGB_202103.fna.gz",
    "comg_genes": "genes.fna.gz",
    "comg_example": "reference_genome.fa.gz",
}


@pytest.fixture(scope="session")
def shotgun(data):
    return data / "profiling"


@pytest.fixture(scope="session")
def index_of(shotgun, tmp_path_factory):
    @functools.cache
    def build(name):
        source = IndexSource(shotgun / name / REFERENCES[name])
        return build_index(source, tmp_path_factory.mktemp(name))

    return build


@pytest.fixture
def markers_from(shotgun, tmp_path):
    def import_files(*names):
        source = new_folder(tmp_path)
        for name in names:
            shutil.copy(shotgun / name, source)
        return import_markers(source, new_folder(tmp_path))

    return import_files
