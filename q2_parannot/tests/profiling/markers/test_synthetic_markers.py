"""Invented markers and reads, against MetaPhlAn 4.0.4's own output. See synthetic/README.md."""

import gzip
import re
from pathlib import Path

import pandas as pd
import pytest
from qiime2 import Artifact, Metadata
from qiime2.sdk import PluginManager

from q2_parannot.tests.profiling.support import table_rows

pytestmark = pytest.mark.plugin
FOLDER = Path(__file__).with_name("synthetic")
SAMPLES = ["foreign", "mixed", "pure", "sparse"]
SPECIES = r"\|s__\w+$|^UNCLASSIFIED$"
OPTIONS = {
    "unclassified": {"estimate_unclassified": True},
    "avoid_disqm": {"avoid_disqm": True},
    "lenient": {"min_read_length": 0, "min_mapq": 2},
}


@pytest.fixture(scope="module")
def db():
    return Artifact.import_data("MarkerDB", str(FOLDER / "db"), "MarkerFolder")


@pytest.fixture(scope="module")
def default(actions, db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic-markers")
    fasta, listing = folder / "markers.fna", folder / "reads.list"
    fasta.write_bytes(gzip.decompress((FOLDER / "markers.fna.gz").read_bytes()))
    listing.write_text("".join(f"{s}\t{s}\t{FOLDER}/reads/{s}.fastq.gz\n" for s in SAMPLES))
    markers = Artifact.import_data("FeatureData[Sequence]", str(fasta))
    reads = Artifact.import_data(
        "SampleData[SequencesWithQuality]", str(listing), "SoapMetaSFastqList"
    )
    index = actions["build_read_index"](markers).index
    return actions["profile_markers"](reads=reads, index=index, db=db, chunk_size=400)


def expected(sample, options, column=2):
    rows = table_rows(FOLDER / f"expected/{sample}.{options}.tsv")
    return {row[0]: float(row[column]) for row in rows if float(row[column])}


def nonzero(values):
    return {name: value for name, value in values.items() if value}


def assert_profiles_are_metaphlans(results, options):
    # It scales percentages that it has already rounded, so the fifth decimal can be off by one.
    tolerance = 1.0001e-5 if options == "unclassified" else 0.5001e-5
    export = results.stats.view(PluginManager().formats["ParannotMetaphlanTable"].format)
    every_rank = pd.read_csv(str(export), sep="\t", skiprows=1, index_col=0)
    species = 100 * results.relative_abundance.view(pd.DataFrame).T
    species = species.rename({"unclassified": "UNCLASSIFIED"})
    for sample in SAMPLES:
        theirs = expected(sample, options)
        assert nonzero(every_rank[sample]) == pytest.approx(theirs, abs=tolerance), sample
        theirs = {name: value for name, value in theirs.items() if re.search(SPECIES, name)}
        assert nonzero(species[sample]) == pytest.approx(theirs, abs=tolerance), sample


def test_default_profiles(default):
    assert_profiles_are_metaphlans(default, "default")


@pytest.mark.parametrize("options", OPTIONS)
def test_profiles_under_other_options(options, actions, default, db):
    results = actions["profile_marker_hits"](hits=default.hits, db=db, **OPTIONS[options])
    assert_profiles_are_metaphlans(results, options)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_same_reads_are_counted(sample, default):
    counts = default.marker_counts.view(pd.DataFrame).loc[sample]
    assert nonzero(counts) == expected(sample, "counts", column=1)
    fates = default.stats.view(Metadata).to_dataframe().loc[sample]
    comments = (FOLDER / f"expected/{sample}.default.tsv").read_text().splitlines()
    assert f"#{fates['reads'] - fates['too_short']:.0f} reads processed" in comments
    if sample in ("mixed", "sparse"):
        assert fates[["too_short", "unaligned", "low_mapq"]].min() >= 12
