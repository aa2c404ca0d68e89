"""Invented profiles and proteins, against KofamScan's own output. See synthetic/README.md."""

import shutil
from pathlib import Path

import pytest
from qiime2 import Artifact
from qiime2.sdk import PluginManager

pytestmark = pytest.mark.plugin
FOLDER = Path(__file__).with_name("synthetic")
OPTIONS = {"default": {}, "scaled": {"threshold_scale": 0.8, "max_evalue": 6e-28}}
DETAILS = {"detail": "KofamScanDetail", "detail-tsv": "KofamScanDetailTSV"}
MAPPERS = {"mapper": "KofamScanMapper", "mapper-one-line": "KofamScanMapperOneLine"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    proteins = tmp_path_factory.mktemp("synthetic-proteins")
    shutil.copy(FOLDER / "sample.faa", proteins)
    return {
        "sequences": Artifact.import_data("GeneSets", str(proteins), "FastaFolder"),
        "db": Artifact.import_data("KofamDB", str(FOLDER / "kofam"), "KofamFolder"),
    }


def exported(artifact, format_name):
    folder = artifact.view(PluginManager().formats[format_name].format)
    [file] = folder.path.iterdir()
    return file.read_text()


def expected(options, layout):
    return (FOLDER / f"expected/{options}.{layout}.txt").read_text()


def marked(lines):
    return [line for line in lines if line.startswith("*")]


@pytest.mark.parametrize("options", OPTIONS)
def test_the_exhaustive_search_writes_kofamscans_files(options, actions, inputs):
    results = actions["annotate_kos"](
        **inputs, search="exhaustive", chunk_size=10, **OPTIONS[options]
    )
    for layout, format_name in DETAILS.items():
        assert exported(results.hits, format_name) == expected(options, layout)
    for layout, format_name in MAPPERS.items():
        assert exported(results.assignments, format_name) == expected(options, layout)


@pytest.mark.parametrize("options", OPTIONS)
def test_the_fast_search_makes_kofamscans_calls(options, actions, inputs):
    results = actions["annotate_kos"](**inputs, search="fast", **OPTIONS[options])
    for layout, format_name in MAPPERS.items():
        assert exported(results.assignments, format_name) == expected(options, layout)
    for layout, format_name in DETAILS.items():
        ours = exported(results.hits, format_name).splitlines()
        theirs = expected(options, layout).splitlines()
        assert marked(ours) == marked(theirs)
        assert ours.pop(1) == theirs[1] + " fast search: weak hits are left out"
        assert set(ours) < set(theirs)
